import { expect, test } from 'vitest';
import { judgeDelivered } from '../../../../bench/late/compare.js';
import { DELIVERIES } from '../../../../bench/late/deliveries.js';
import { journalOf } from '../../../../src/simulator/journal.js';
import { simulate } from '../../../../src/simulator/world.js';

const IN_S3 = { store: 'buckets' };
const BOARDS = { episodes: ['board', 'content-board'], board: IN_S3, content: IN_S3 };

test.each([
  [1, { ...BOARDS, identity: 'reused-addresses' }],
  [4, { episodes: ['wiped-board', 'lockstep', 'relay'], identity: 'reused-addresses' }],
])('world %i: logs that come late have the same episodes and no more false alerts', (seed, choices) => {
  const world = simulate(seed, { size: 'small', past: 'hours', feed: 'heartbeats', ...choices });
  const journal = journalOf(world);
  const [onTime, ...late] = Object.values(DELIVERIES).map((delivery) => {
    const { verdicts, falseAlerts } = judgeDelivered(world, journal, delivery);
    const caught = verdicts.flatMap(({ episode, alerts, silent }) => (alerts > 0 ? { id: episode.id, silent } : []));
    return { caught, falseAlerts: falseAlerts.length };
  });
  expect(onTime.caught).toHaveLength(world.episodes.length);
  for (const { caught, falseAlerts } of late) {
    expect(caught).toEqual(onTime.caught);
    expect(falseAlerts).toBeLessThanOrEqual(onTime.falseAlerts);
  }
});
