const TEXT_INPUT_SELECTOR = "input:not([type=range], [type=checkbox]), textarea, dialog *";
const SPACE_ACTIVATED_SELECTOR = "button, summary, input[type=checkbox]";

/**
 * Registers single-key shortcuts, which work everywhere except in text fields and dialogs.
 * @param commands keyed by the lowercase `event.key`
 */
export function registerShortcuts(commands: Record<string, () => unknown>) {
  // A focused button or select takes precedence over the shortcuts only if it was focused with Tab, not by a
  // click.
  let isKeyboardNavigation = true;
  addEventListener("pointerdown", () => {
    isKeyboardNavigation = false;
  });

  addEventListener("keydown", (event) => {
    const { key = "", target } = event;
    isKeyboardNavigation ||= key === "Tab";
    const command = commands[key.toLowerCase()];
    if (!command || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
    const matchesTarget = (selector: string) => target instanceof Element && target.matches(selector);
    const isHandledByTarget =
      matchesTarget("select") || (key === " " && matchesTarget(SPACE_ACTIVATED_SELECTOR));
    if (matchesTarget(TEXT_INPUT_SELECTOR) || (isKeyboardNavigation && isHandledByTarget)) return;
    event.preventDefault();
    if (key !== " " || !event.repeat) command();
  });
}
