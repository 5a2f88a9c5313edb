export const EXIT = {
  done: 0,
  /** `--fail-on` was met, a bundle failed verification, a teardown or a probe found something open, or triage skipped an incident. */
  found: 1,
  /** Wrong usage, a wrong config, or an input that gives no events. */
  wrongInput: 2,
  /** A bug in spoor. */
  fault: 70,
} as const;

const LAST_WRITES_MS = 500;

/** Exits after a short delay for pending writes, even if an open handle would keep the process alive. */
export function exitSoon(): void {
  setTimeout(() => process.exit(), LAST_WRITES_MS).unref();
}
