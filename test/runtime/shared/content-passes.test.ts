import { expect, it } from 'vitest';
import { isPassDue } from '../../../src/runtime/shared/content-passes.js';

/** The seconds at which an incident that changed at second 0 is looked at again, in three hours. */
function rechecksOf(missed = []) {
  const row = { id: 'inc_1', version: 'a', changedAt: 0, notBefore: 0, missed };
  const seconds = [];
  for (let second = 0; second < 3 * 3600; second++) {
    if (!isPassDue(row, 'a', second * 1000)) continue;
    row.notBefore = second * 1000;
    seconds.push(second);
  }
  return seconds;
}

it('looks at an incident again within seconds, then less often, and not after an hour', () => {
  expect(rechecksOf().slice(0, 7)).toEqual([3, 9, 21, 45, 93, 153, 213]);
  expect(rechecksOf().at(-1)).toBe(3573);
});

it('goes on hourly while entries are missed', () => {
  expect(rechecksOf([{ store: 'dav', why: 'HTTP 503' }]).slice(-3)).toEqual([3573, 7173, 10_773]);
});

it('looks at a new incident at once, and at one that grew as soon as its pause is over', () => {
  const row = { id: 'inc_1', version: 'a', changedAt: 0, notBefore: 400 };
  expect([isPassDue(undefined, 'a', 0), isPassDue(row, 'b', 399), isPassDue(row, 'b', 400)]).toEqual([
    true,
    false,
    true,
  ]);
});
