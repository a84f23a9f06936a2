import type { Run, RunMessage } from "../api/types.ts";

type QueuedCommand = { message: RunMessage; coalesceKey?: string; dropCount?: number };

const MAX_SEND_ATTEMPTS = 3;

/**
 * An ordered queue of commands for a run. A slider produces far more commands than the server needs, so those
 * with a `coalesceKey` wait until all earlier ones are acknowledged. Meanwhile, consecutive ones with the
 * same key are merged.
 */
export class CommandQueue {
  #pending: QueuedCommand[] = [];
  #inFlight: QueuedCommand[] = [];
  #handledCount = 0;
  #isReplaying = false;
  #transmit: ((message: RunMessage) => void) | null = null;

  /** Whether the server has handled every command. */
  get isSynced() {
    return this.#pending.length + this.#inFlight.length === 0;
  }

  send(message: RunMessage, coalesceKey?: string) {
    const last = this.#pending.at(-1);
    if (coalesceKey && last?.coalesceKey === coalesceKey) last.message = { ...last.message, ...message };
    else this.#pending.push({ message, coalesceKey });
    this.#flush();
  }

  /**
   * Drops the commands that a frame acknowledges, then sends pending ones.
   * @param transmit sends on the socket that delivered the frame
   */
  acknowledge({ handled, progress }: Run, transmit: (message: RunMessage) => void) {
    this.#inFlight.splice(0, handled - this.#handledCount);
    this.#handledCount = handled;
    this.#isReplaying = progress != null;
    this.#transmit = transmit;
    this.#flush();
  }

  /**
   * Requeues unacknowledged edits for the next socket. Unlike a step, they are idempotent.
   * @returns whether an edit was discarded, because the socket closed on each of MAX_SEND_ATTEMPTS attempts
   */
  close(): boolean {
    const edits = this.#inFlight.filter(({ coalesceKey }) => coalesceKey);
    const retried = edits
      .map((command) => ({ ...command, dropCount: (command.dropCount ?? 0) + 1 }))
      .filter(({ dropCount }) => dropCount < MAX_SEND_ATTEMPTS);
    this.#pending.unshift(...retried);
    this.#inFlight = [];
    this.#handledCount = 0;
    this.#transmit = null;
    return retried.length < edits.length;
  }

  #flush() {
    if (!this.#transmit) return;
    // A command without a key, such as pause, is sent at once, along with all commands before it.
    const urgentCount = this.#pending.findLastIndex(({ coalesceKey }) => !coalesceKey) + 1;
    const isIdle = this.#inFlight.length === 0 && !this.#isReplaying;
    for (const command of this.#pending.splice(0, urgentCount || Number(isIdle))) {
      this.#inFlight.push(command);
      this.#transmit(command.message);
    }
  }
}
