import { describe, expect, it } from 'vitest';
import { sceneOf, totalsPlayed, viewOf } from '../../../console/timeline/scene.js';
import { stepsOf } from '../../../console/timeline/steps.js';
import { buildInMemoryHistory } from '../../../src/archive/query/open-history.js';
import { Engine } from '../../../src/engine/engine.js';
import { buildActorActivity } from '../../../src/server/console/actor/activity.js';
import { decodeActorCursor } from '../../../src/server/console/actor/cursor.js';
import { actorActivitySchema, timelineSchema } from '../../../src/server/console/schemas.js';
import { buildTimeline } from '../../../src/server/console/timeline/timeline.js';
import { busyBoard } from '../../support/console.js';
import { isoAt, Scenario, START } from '../../support/scenario.js';

async function pagesOf(scenario: Scenario) {
  const { alerted, findings } = scenario.run();
  const history = await buildInMemoryHistory(new Engine(scenario.settings, []), [scenario.entries]);
  const whole = { from: START, to: START + scenario.seconds * 1000 };
  return {
    actor: async (id: string, { window = whole, cursor = undefined } = {}) => {
      const request = { id, window, incidents: alerted, findings, cursor: decodeActorCursor(cursor) };
      return actorActivitySchema.parse(await buildActorActivity(request, history));
    },
    timeline: async (focus = {}) => timelineSchema.parse(await buildTimeline(alerted[0], findings, history, { focus })),
  };
}

const board = busyBoard();
const { actor, timeline } = await pagesOf(board.scenario);
const names = (rows) => rows.map(({ path }) => path.split('/').at(-1));

describe("an actor's page", () => {
  it('credits a renamed note to its mover, and lists it among what its reader picked up', async () => {
    const [mover, reader] = [await actor('run-4'), await actor('run-5')];
    expect(mover.left).toMatchObject([
      { op: 'move', path: '/shared/answer', origin: '/shared/.tmp', seen: 5, exposed: 1 },
      { op: 'write', path: '/shared/.tmp', seen: 0, exposed: 0 },
    ]);
    expect(mover.places).toMatchObject([{ prefix: '/shared/', traces: 2 }, { requests: 1100 }]);
    expect(reader).toMatchObject({ left: [], places: [{ traces: 0, unclaimed: 0 }] });
    expect(reader.events.some(({ unclaimed }) => unclaimed)).toBe(false);
    expect(reader.pickedUp.filter(({ trace }) => trace.author === 'run-4')).toMatchObject([
      { how: 'seen', trace: { path: '/shared/answer' } },
      { how: 'exposed', path: '/shared/', trace: { path: '/shared/answer' } },
    ]);
  });

  it('says so where the new name never shows', async () => {
    const { left } = await actor('run-4', { window: { from: START, to: START + board.movedAt * 1000 } });
    expect(left[0]).toMatchObject({ op: 'move', path: '/shared/.tmp', unnamed: true, seen: 0 });
  });

  it("counts moving another's note as picking it up", async () => {
    const scenario = new Scenario().act(1, 'write', '/a/note').act(2, 'move', '/a/note', { to: '/a/done' });
    expect(await (await pagesOf(scenario)).actor('192.0.2.2')).toMatchObject({
      left: [{ path: '/a/done', origin: '/a/note' }],
      pickedUp: [{ op: 'move', how: 'seen', trace: { author: '192.0.2.1', path: '/a/note' } }],
    });
  });

  it('pages through every request once, although many share a second', async () => {
    const pages = [await actor('run-4')];
    while (pages.at(-1).next.events) pages.push(await actor('run-4', { cursor: pages.at(-1).next.events }));
    const logged = board.events.filter(({ address }) => address === '192.0.2.4');
    expect(pages.map(({ events }) => events.length)).toEqual([500, 500, 102]);
    expect(pages.flatMap(({ events }) => events.map(({ line }) => line))).toEqual(
      logged.map(({ line }) => line).reverse(),
    );
    expect(pages[2]).toMatchObject({ totals: { events: 1102, left: 2, pickedUp: 0 }, next: { left: null } });
    expect(() => decodeActorCursor(Buffer.from('actor events x y').toString('base64url'))).toThrow('cursor');
  });

  it('shows nothing from outside a time in which nothing happened, and says what is on record', async () => {
    const activity = await actor('run-1', { window: { from: START - 9000, to: START - 1000 } });
    expect(activity).toMatchObject({ requests: 0, left: [], recorded: { to: isoAt(board.scenario.seconds) } });
  });

  it('keeps the place of a note among any number of others, and says what it has cut', async () => {
    const scenario = new Scenario();
    const word = (n) => [...String(n)].map((digit) => 'ghijklmnop'[digit]).join('');
    for (let n = 0; n < 501; n++) scenario.act(1, 'read', `/files/${word(n)}/a`);
    const { places, notes } = await (await pagesOf(scenario.act(1, 'write', '/notes/a'))).actor('192.0.2.1');
    expect(places[0]).toMatchObject({ prefix: '/notes/', traces: 1 });
    expect(notes).toEqual([expect.stringContaining('Only the first 500 places where it only made requests')]);
  });
});

describe('a timeline', () => {
  it("gives a note's readers in full, however narrow the time or the actor", async () => {
    const movedAt = START + board.movedAt * 1000;
    for (const focus of [{}, { from: movedAt, to: movedAt }, { actor: 'run-5' }]) {
      const note = (await timeline(focus)).traces.find(({ entry }) => entry.path === '/shared/answer');
      expect(note).toMatchObject({ seen: 5, exposed: 1, entry: { op: 'move' } });
    }
  });

  it("is played one request at a time, in the log's order, with totals that keep step", async () => {
    const scene = sceneOf(await timeline());
    const steps = stepsOf(viewOf(scene, {})).filter(({ mark }) => mark.time >= START + board.movedAt * 1000);
    expect(steps.map(({ text }) => text)).toEqual([
      'run-4 leaves .tmp, without a claim',
      'run-4 leaves answer, without a claim',
      'run-5 lists 7 traces, left by run-1, run-2, run-3 and 1 more',
      ...[5, 1, 2, 3, 6].map((run) => `run-${run} reads answer, left by run-4`),
      'run-6 leaves thanks, without a claim',
    ]);
    expect(new Set(steps.map(({ cue }) => cue)).size).toBe(steps.length);
    expect(steps.map(({ cue }) => totalsPlayed(scene, cue).seen)).toEqual([0, 0, 0, 1, 2, 3, 4, 5, 5]);
    expect(names(scene.traces.map(({ entry }) => entry)).slice(6)).toEqual(['.tmp', 'answer', 'thanks']);
  });

  it('shows a listing the right one of two traces of one second', async () => {
    const { scenario } = busyBoard(0);
    scenario.act(1, 'write', '/shared/first').wait(-1).act(2, 'list', '/shared/').wait(-1);
    scenario.act(1, 'write', '/shared/second').act(2, 'list', '/shared/');
    const { traces } = await (await pagesOf(scenario)).timeline();
    expect(traces.slice(-2).map(({ exposed }) => exposed)).toEqual([1, 1]);
  });
});
