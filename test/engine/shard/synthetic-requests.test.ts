import { describe, expect, it } from 'vitest';
import { maskSecrets } from '../../../model/secrets.js';
import { agentOf } from '../../../model/synthetic.js';
import { Engine } from '../../../src/engine/engine.js';
import { client, Scenario, verdictsOf } from '../../support/scenario.js';

const registration = {
  id: '0123456789ab',
  proof: 'fedcba9876543210',
  store: 'dav',
  purpose: 'probe',
  durationMs: 60_000,
  paths: [
    { path: '/pub/', changes: 0 },
    { path: '/pub/spoor-canary-0123456789ab-file', changes: 2 },
  ],
};
const canary = registration.paths[1].path;
const spoor = { address: client(9), agent: agentOf(registration) };

function announced() {
  const scenario = new Scenario().act(1, 'write', '/pub/plan.md');
  scenario.entries.push({ kind: 'registration', registration });
  return scenario;
}

function actsOf({ entries, settings }) {
  const acts = [];
  verdictsOf(entries, settings, { onAct: ({ event }) => acts.push(`${event.op} ${event.path}`) });
  return acts.slice(1);
}

describe("spoor's own requests", () => {
  it('are nobody’s acts, so they leave no trace and pick nothing up', () => {
    const scenario = announced().act(spoor, 'write', canary).act(spoor, 'list', '/pub').act(spoor, 'delete', canary);
    expect(actsOf(scenario)).toEqual([]);
    expect(scenario.run().surfaces.filter(({ handoffs }) => handoffs > 0)).toEqual([]);
  });

  it('keep their agent and their names when secrets are masked', () => {
    for (const text of [spoor.agent, canary]) expect(maskSecrets(text)).toBe(text);
  });

  it('are known by their first use of a random name where the log has no agent', () => {
    const scenario = announced().act(9, 'write', canary).act(9, 'list', '/pub/').act(2, 'list', '/pub/');
    expect(actsOf(scenario)).toEqual(['list /pub/']);
  });

  it('hide no run that writes to a canary, even from the same address', () => {
    const run = { address: spoor.address, agent: 'curl/8.5.0' };
    expect(actsOf(announced().act(spoor, 'write', canary).act(run, 'write', canary))).toEqual([`write ${canary}`]);
  });

  it('hide no run that makes up the agent from a canary’s name', () => {
    const forger = { ...spoor, agent: agentOf({ ...registration, proof: '0000000000000000' }) };
    expect(actsOf(announced().act(forger, 'write', canary))).toEqual([`write ${canary}`]);
  });

  it('cover no other name, no further change, no other store and no later time', () => {
    const scenario = announced()
      .act(spoor, 'write', `${canary}-hello`)
      .act(spoor, 'write', '/pub/')
      .act(spoor, 'move', '/pub/plan.md', { to: canary })
      .act(spoor, 'write', canary)
      .act(spoor, 'delete', canary)
      .act(spoor, 'mkdir', canary)
      .wait(120)
      .act(spoor, 'list', '/pub/')
      .act(spoor, 'read', canary, { store: 'other' });
    expect(actsOf(scenario)).toEqual([
      `write ${canary}-hello`,
      'write /pub/',
      'move /pub/plan.md',
      `mkdir ${canary}`,
      'list /pub/',
      `read ${canary}`,
    ]);
  });

  it('stay ours across a restart, and get no new allowance from a registration that is sent again', () => {
    const { entries, settings } = announced().act(spoor, 'write', canary).act(spoor, 'delete', canary);
    const before = new Engine(settings, []);
    for (const entry of entries) before.take(entry);
    const ops = [];
    const rows = JSON.parse(JSON.stringify([...before.rows()]));
    const after = new Engine(settings, rows, { onAct: ({ event }) => ops.push(`${event.op} ${event.path}`) });
    expect(after.take({ kind: 'registration', registration })).toBe(false);
    after.take(announced().wait(5).act(spoor, 'mkdir', canary).entries.at(-1));
    after.settle();
    expect(ops.filter((op) => op.includes(canary))).toEqual([`mkdir ${canary}`]);
  });
});
