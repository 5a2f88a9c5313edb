import { warn } from '../shared/warn.js';

/** The first Ctrl-C lets a probe or drill clean up, and the second ends it. */
export function untilInterrupted<Result>(work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
  const interrupt = new AbortController();
  const onSignal = (): void => {
    warn('removing what was written. Interrupt again to leave them.');
    interrupt.abort();
  };
  process.once('SIGINT', onSignal).once('SIGTERM', onSignal);
  return work(interrupt.signal).finally(() => process.off('SIGINT', onSignal).off('SIGTERM', onSignal));
}
