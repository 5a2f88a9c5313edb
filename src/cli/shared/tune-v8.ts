import { setFlagsFromString } from 'node:v8';

const FLAGS = {
  // With plenty of memory, V8 would let the heap grow to four times the live data before it collects.
  'heap-growing-percent': '--heap-growing-percent=50',
  // Events wait in batches, so V8 would treat them as long-lived and allocate them all in the old generation.
  'allocation-site-pretenuring': '--no-allocation-site-pretenuring',
  // With V8's own limit of 920, compiling takes two seconds of processor time instead of one, for code that is no faster.
  'max-inlined-bytecode-size-cumulative': '--max-inlined-bytecode-size-cumulative=200',
};

/** Tunes V8 for a stream of short-lived events. A flag that was passed to node takes precedence. */
export function tuneV8(): void {
  const given = process.execArgv.join(' ');
  for (const [name, flag] of Object.entries(FLAGS)) if (!given.includes(name)) setFlagsFromString(flag);
}
