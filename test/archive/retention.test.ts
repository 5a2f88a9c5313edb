import { expect, it } from 'vitest';
import { DAY_MS } from '../../model/time.js';
import { parseListing } from '../../src/archive/formats/file-names.js';
import { filesToKeep } from '../../src/archive/write/retention.js';

const padded = (entry: number) => String(entry).padStart(16, '0');

/** The days that are kept for a window on one day. Each day of 100 is an interval, and day 3 has a record a year ahead. */
function daysKeptFor(cited: number) {
  const names = Array.from({ length: 100 }, (_, day) => [
    `${padded(day)}_${day * DAY_MS}_${padded(day).slice(-8)}_0.snapshot`,
    `${padded(day)}_${padded(day + 1)}_${day * DAY_MS}_${(day === 3 ? 369 : day + 1) * DAY_MS - 1}.blocks`,
  ]).flat();
  const files = parseListing(names.map((name) => ({ name, bytes: 1 })));
  const window = { from: (cited + 0.4) * DAY_MS, to: (cited + 0.5) * DAY_MS };
  const { kept } = filesToKeep(
    new Map([['engine', files]]),
    { age: 0, size: 0, citedSize: 100 },
    [window],
    100 * DAY_MS,
  );
  return files.segments.filter((segment) => kept.has(segment)).map(({ first }) => first);
}

it('keeps no file for an incident only because one of its records is dated far ahead', () => {
  expect(daysKeptFor(50)).toEqual([50, 51, 99]);
});

it('keeps the file for an incident that is itself dated far ahead', () => {
  expect(daysKeptFor(368)).toEqual([3, 4, 99]);
});
