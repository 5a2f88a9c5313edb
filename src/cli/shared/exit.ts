export const EXIT = {
  done: 0,
  /** The command found what it checks for, such as an incident for `--fail-on`, an open way or an exposed run. */
  found: 1,
  /** Wrong usage, a wrong config, or an input that gives no events. */
  wrongInput: 2,
  /** The logs cannot show whether a run was exposed. */
  unknown: 3,
  /** A bug in spoor. */
  fault: 70,
} as const;

const LAST_WRITES_MS = 500;

/** Exits after a short delay for pending writes, even if an open handle would keep the process alive. */
export function exitSoon(): void {
  setTimeout(() => process.exit(), LAST_WRITES_MS).unref();
}
