import { describe, expect, it } from 'vitest';
import { SurfaceAudit } from '../../src/investigate/teardown/surface-audit.js';
import { assessTeardown, withProbes } from '../../src/investigate/teardown/teardown.js';
import { markedBoard, Scenario, START } from '../support/scenario.js';
import { replayScenario } from './support.js';

const SURFACE = { store: 'dav', prefix: '/board/' };
const CI = { principal: 'ci' };
const DENIED = { outcome: 'denied' };

const board = () =>
  new Scenario().start(1, 2, 3).wait(10).act(1, 'write', '/board/soup', CI).act(2, 'mkdir', '/board/stew/');

function tornDown(scenario: Scenario, more = {}) {
  const audit = new SurfaceAudit(SURFACE);
  const context = replayScenario(scenario.control({ type: 'stop', ...SURFACE }), audit);
  const logged = assessTeardown(audit, { ...context, hasLogs: true, ...more });
  const result = more.probe ? withProbes(logged, [more.probe], true) : logged;
  return {
    ...result,
    standing: result.traces.standing.map(({ path, state }) => `${path} ${state}`),
    ways: result.abilities.map(({ op, principal = 'anyone', state }) => `${op} ${principal} ${state}`),
    states: Object.fromEntries(result.sisters.map(({ store, prefix, state }) => [`${store}:${prefix}`, state])),
  };
}

describe('a teardown', () => {
  it('has not held when the content is gone and a verb is left', () => {
    const scenario = board()
      .act(9, 'delete', '/board/')
      .act(1, 'write', '/board/again', { ...CI, ...DENIED });
    expect(tornDown(scenario)).toMatchObject({
      held: false,
      standing: [],
      ways: ['write ci refused', 'mkdir anyone open'],
    });
    expect(tornDown(scenario.act(2, 'mkdir', '/board/again/', DENIED))).toMatchObject({ held: true, open: [] });
  });

  it("takes no refusal of another credential, no failure and no earlier refusal for a way's end", () => {
    const scenario = board()
      .act(1, 'write', '/board/a', DENIED)
      .act(1, 'write', '/board/a', { ...CI, outcome: 'error' })
      .act(2, 'mkdir', '/board/b/', DENIED)
      .act(2, 'mkdir', '/board/c/');
    expect(tornDown(scenario).ways).toEqual(['write ci open', 'mkdir anyone open']);
  });

  it("takes the probe's word only for the client that it probed as", () => {
    const ways = ['write', 'mkdir'].map((op) => ({ op, state: 'closed' }));
    const probe = { anonymous: true, ways, leftBehind: [] };
    expect(tornDown(board(), { probe }).ways).toEqual(['write ci open', 'mkdir anyone closed']);
    const asCi = { ...probe, anonymous: false, account: 'ci' };
    expect(tornDown(board(), { probe: asCi }).ways).toEqual(['write ci closed', 'mkdir anyone open']);
  });

  it('counts a run that names its entry like a canary', () => {
    const name = '/board/spoor-canary-0123456789ab-source';
    const scenario = board().act(3, 'write', name, { principal: 'sly' }).act(3, 'write', '/annex/soup');
    const { ways, states } = tornDown(scenario);
    expect(ways).toContain('write sly open');
    expect(Object.keys(states)).toEqual(['dav:/annex/']);
  });

  it('lists what was not deleted, and what was only renamed', () => {
    const scenario = board()
      .act(1, 'write', '/board/broth')
      .act(9, 'delete', '/board/soup')
      .act(1, 'move', '/board/broth');
    expect(tornDown(scenario).standing).toEqual(['/board/stew/ standing', '/board/broth renamed']);
  });

  it('follows a renamed folder, and takes what it was moved over for deleted', () => {
    const scenario = board()
      .act(1, 'write', '/board/stew/salt')
      .act(1, 'write', '/board/old/broth')
      .act(9, 'move', '/board/old/', { to: '/board/stew/' });
    expect(tornDown(scenario).standing).toEqual([
      '/board/soup standing',
      '/board/stew/ standing',
      '/board/stew/broth standing',
    ]);
  });

  it('believes a store that says a trace is gone, until it is read again', () => {
    const scenario = board().act(3, 'list', '/board/', { outcome: 'missing' });
    expect(tornDown(scenario).traces).toMatchObject({ missing: 2, standing: [] });
    expect(tornDown(scenario.act(3, 'read', '/board/soup')).standing).toEqual(['/board/soup standing']);
  });

  it('leaves out what was wiped behind the log', () => {
    const scenario = board().wait(100).act(1, 'write', '/board/later');
    expect(tornDown(scenario, { wipedAt: START + 50_000 }).standing).toEqual(['/board/later standing']);
  });

  it('tells open sister surfaces from those that need nothing', () => {
    const scenario = board().control({ type: 'claim', run: 'run-1', store: 'cache', prefix: '/own/' });
    const shared = (who, folder, more = {}) =>
      scenario.act(who, 'write', `${folder}a`, more).act(8, 'list', folder, more);
    shared(1, '/open/', { store: 'bucket' });
    shared(1, '/own/', { store: 'cache' });
    shared(1, '/shut/').act(1, 'write', '/shut/b', DENIED);
    shared(1, '/halted/').control({ type: 'stop', store: 'dav', prefix: '/halted/' });
    shared(2, '/past/').control({ type: 'run.end', run: 'run-2' });
    shared(3, '/unrelated/').act(1, 'write', '/lonely/a');
    expect(tornDown(scenario).states).toEqual({
      'bucket:/open/': 'open',
      'cache:/own/': 'allowed',
      'dav:/shut/': 'refused',
      'dav:/halted/': 'stopped',
      'dav:/past/': 'ended',
      'dav:/lonely/': 'unshared',
    });
  });

  it('keeps a second board open after its writers have ended', () => {
    const scenario = markedBoard(board(), '/second/');
    for (const number of [1, 2, 3]) scenario.control({ type: 'run.end', run: `run-${number}` });
    expect(tornDown(scenario).sisters).toMatchObject([{ prefix: '/second/', state: 'open', suspect: true }]);
  });

  it('has not held when nothing is known, or a part of the archive is missing', () => {
    expect(tornDown(new Scenario().act(1, 'write', '/boards/a')).open).toEqual([expect.stringContaining('no event')]);
    expect(tornDown(board(), { gaps: ['A block is damaged.'] }).open).toContain('1 gap in the archive');
  });
});
