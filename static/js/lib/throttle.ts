/**
 * Limits an expensive job to a fraction of the main thread's time: with a `cpuShare` of 0.1, a 10 ms job is
 * followed by a 90 ms delay. A new job replaces the pending one, so the latest always runs.
 */
export function throttleByCpuShare(cpuShare: number): (job: () => unknown) => void {
  let pendingJob: (() => unknown) | null = null;
  let isThrottled = false;

  async function runPendingJob() {
    const job = pendingJob;
    pendingJob = null;
    isThrottled = job !== null;
    if (!job) return;
    const startTime = performance.now();
    try {
      const result = job();
      if (result instanceof Promise) await result;
    } finally {
      // Cap the delay, so that one slow job, such as a chart's first render, does not stall updates.
      setTimeout(runPendingJob, Math.min(1000, (performance.now() - startTime) * (1 / cpuShare - 1)));
    }
  }

  return (job) => {
    pendingJob = job;
    if (!isThrottled) runPendingJob();
  };
}
