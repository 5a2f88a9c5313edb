import fc from 'fast-check';
import { expect, test } from 'vitest';
import { hashText } from '../../model/hash.js';
import { HashIndex, NO_ROW } from '../../model/hash-index.js';
import { pairMemo } from '../../model/memo.js';

test('hashes are those that stored state was keyed by', () => {
  expect([hashText('dav'), hashText('/pub/', hashText('dav'))]).toEqual([5569952329021274, 7390919172480872]);
});

test('a hash of two texts depends on where one ends', () => {
  expect(hashText('bc', hashText('a'))).not.toBe(hashText('c', hashText('ab')));
});

test('an index of hashes finds what a Map would, as it grows and loses entries', () => {
  const hash = fc.oneof(
    fc.nat(60),
    fc.nat(60).map((n) => n * 2 ** 32),
    fc.maxSafeNat(),
  );
  const property = fc.property(fc.array(fc.tuple(hash, fc.nat(2)), { maxLength: 500, size: 'max' }), (steps) => {
    const [ours, model] = [new HashIndex(), new Map()];
    for (const [index, [key, isSet]] of steps.entries()) {
      if (model.has(key)) ours.remove(model.get(key));
      if (isSet) ours.add(key, index + 1);
      model[isSet ? 'set' : 'delete'](key, index + 1);
    }
    expect(steps.map(([key]) => ours.find(key))).toEqual(steps.map(([key]) => model.get(key) ?? NO_ROW));
    expect([...model.values()].map((row) => ours.keyAt(row))).toEqual([...model.keys()]);
  });
  fc.assert(property, { seed: 8, numRuns: 200 });
});

test('a memo works each pair out once, until it is full', () => {
  const asked = [];
  const remembered = pairMemo(2, (first, second) => asked.push(`${first} ${second}`));
  const pairs = ['ab', 'ba', 'ab', 'ac', 'ab'];
  expect(pairs.map(([first, second]) => remembered(first, second))).toEqual([1, 2, 1, 3, 4]);
});
