import { describe, expect, it } from 'vitest';
import { LineParser } from '../../../collectors/parsing/line-parser.js';
import { Processor } from '../../../src/runtime/embedded/processor.js';
import { Totals } from '../../../src/runtime/shared/commit/totals.js';
import { PollLoop } from '../../../src/runtime/shared/ingest/poll-loop.js';
import { boardLines, ordinaryLines } from '../../support/board-log.js';
import { until } from '../../support/daemon.js';
import { openDurableEngine } from '../../support/durable-engine.js';

async function setUp() {
  const clock = { now: 0 };
  const commits = [];
  const totals = new Totals([]);
  const state = { load: async () => [], commit: async (commit) => void commits.push(commit) };
  const options = {
    durable: await openDurableEngine({ state }),
    totals,
    outbox: { stage: () => ({ changes: [], release() {} }) },
  };
  const processor = new Processor(options, () => clock.now);
  const reader = new LineParser({ store: 'dav', source: 'dav.log' });
  let batches = 0;
  const process = (lines: string[], canDeferCommit: boolean) => {
    const entries = lines.map((line, n) => reader.parse(line.trim(), n + 1)[0].entry);
    return processor.process([{ entries, canDeferCommit, checkpoints: [{ table: 'batches', key: `${++batches}` }] }]);
  };
  const committed = () =>
    commits.map(({ daemon }) => daemon.flatMap((row) => (row.table === 'batches' ? row.key : [])));
  return { clock, totals, process, committed };
}

describe('the batches of a backlog', () => {
  it('share the commit of the next one that cannot defer it, and count only from then', async () => {
    const { process, committed, totals } = await setUp();
    await process(ordinaryLines(5), true);
    await process(ordinaryLines(5), true);
    expect([committed(), totals.ofStore('dav').taken]).toEqual([[], 0]);
    await process([], false);
    expect([committed(), totals.ofStore('dav').taken]).toEqual([[['1', '2', '3']], 10]);
  });

  it('wait for ten seconds at most', async () => {
    const { process, committed, clock } = await setUp();
    for (clock.now of [9999, 10_000, 19_999, 20_000]) await process([], true);
    expect(committed().map(String)).toEqual(['1,2', '3,4']);
  });

  it('hold up no alert', async () => {
    const { process, committed } = await setUp();
    await process(boardLines(), true);
    expect(committed()).toEqual([['1']]);
  });

  it.each(['runs dry', 'is stopped'])('are followed by one that commits when the collector %s', async (end) => {
    const sent = [];
    const next = async () => (end === 'runs dry' && sent.length >= 5 ? undefined : { entries: [], warnings: [] });
    const sender = { send: async ({ canDeferCommit = false }) => void sent.push(canDeferCommit) };
    const loop = new PollLoop({ isBusy: true, next, close() {} }, sender, undefined);
    await until(() => sent.length > 5);
    await loop.stop();
    expect(sent.indexOf(false)).toBe(sent.length - 1);
  });
});
