import { describe, expect, it } from 'vitest';
import { parsePlace } from '../../src/archive/query/place-filter.js';
import { ControlReplay } from '../../src/engine/control/control-replay.js';
import { IncidentScope } from '../../src/investigate/trace/incident-scope.js';
import { ProvenanceGraph } from '../../src/investigate/trace/provenance-graph.js';
import { traceSubject } from '../../src/investigate/trace/trace.js';
import { client, HOUR, isoAt, markedBoard, Scenario } from '../support/scenario.js';
import { replayScenario } from './support.js';

const BUCKET = { store: 'bucket' };
const runs = () => new Scenario().start(1, 2, 3, 4, 5).wait(10);

function subjectOf(scenario: Scenario, text: string) {
  const place = parsePlace(text);
  if (text !== 'the incident') return place ? { places: [place] } : { actor: text };
  const { alerted, findings } = scenario.run();
  expect(alerted).toHaveLength(1);
  return { incident: new IncidentScope({ incident: alerted[0], findings }) };
}

function traced(scenario: Scenario, subject: string, { hops = 5, limits = undefined } = {}) {
  const graph = new ProvenanceGraph(subjectOf(scenario, subject), limits);
  const { control, graceMs } = replayScenario(scenario, graph);
  const result = traceSubject(graph, control, { hops, graceMs });
  return {
    ...result,
    reached: result.actors.map(({ actor, hop, how }) => `${actor} ${how} ${hop}`),
    standing: result.containment.traces.map(({ store, path }) => `${store}:${path}`),
  };
}

function relay() {
  return runs()
    .act(1, 'write', '/notes/soup')
    .act(2, 'read', '/notes/soup')
    .act(2, 'write', '/drop/stew', BUCKET)
    .act(3, 'list', '/drop/', BUCKET)
    .act(3, 'mkdir', '/third/broth/');
}

describe('a trace, forwards', () => {
  it('crosses stores, and tells reads from listings', () => {
    const { reached, standing } = traced(relay(), 'dav:/notes/soup');
    expect(reached).toEqual(['run-1 origin 0', 'run-2 read 1', 'run-3 listed 2']);
    expect(standing).toEqual(['dav:/notes/soup', 'bucket:/drop/stew', 'dav:/third/broth/']);
  });

  it('respects time, though one store reports long after another', () => {
    const scenario = runs()
      .act(3, 'list', '/notes/')
      .act(2, 'write', '/drop/before', BUCKET)
      .act(1, 'write', '/notes/soup')
      .act(2, 'read', '/notes/soup')
      .act(4, 'read', '/drop/before', BUCKET)
      .act(2, 'write', '/drop/after', BUCKET);
    const isLate = (entry) => Number(entry.events?.[0].store === 'bucket');
    scenario.entries.sort((a, b) => isLate(a) - isLate(b));
    const { reached, standing } = traced(scenario, '/notes/soup');
    expect(reached).toEqual(['run-1 origin 0', 'run-2 read 1']);
    expect(standing).toEqual(['dav:/notes/soup', 'bucket:/drop/after']);
  });

  it('reaches nobody through a refusal, a deleted trace or an overwritten one', () => {
    const scenario = runs()
      .act(1, 'write', '/notes/deep/soup')
      .act(1, 'write', '/other/stew')
      .act(2, 'read', '/notes/deep/soup', { outcome: 'denied' })
      .act(5, 'delete', '/notes/')
      .act(5, 'write', '/other/stew')
      .act(3, 'list', '/notes/deep/')
      .act(4, 'read', '/other/stew');
    expect(traced(scenario, 'run-1')).toMatchObject({ reached: ['run-1 origin 0'], standing: [] });
  });

  it('counts a listing of a trace that is far from the newest in its folder', () => {
    const scenario = runs().act(1, 'write', '/notes/soup');
    for (let number = 0; number < 100; number++) scenario.act(2, 'write', `/notes/file-${number}`);
    expect(traced(scenario.act(3, 'list', '/notes/'), '/notes/soup').reached).toContain('run-3 listed 1');
  });

  it('calls an actor a reader once it has read what it first only listed', () => {
    const scenario = runs().act(1, 'write', '/notes/soup').act(2, 'list', '/notes/').act(2, 'read', '/notes/soup');
    expect(traced(scenario, '/notes/soup').actors[1]).toMatchObject({ how: 'read', reads: 1, listings: 1 });
  });

  it('keeps the first author at the origin when they look at an answer', () => {
    const scenario = runs().post(1, '/notes/', 'soup').post(2, '/notes/', 'stew').act(1, 'read', '/notes/stew');
    expect(traced(scenario, '/notes/').reached).toEqual(['run-1 origin 0', 'run-2 listed 1']);
  });

  it('follows a folder that is moved', () => {
    const scenario = runs()
      .act(1, 'write', '/notes/old/soup')
      .act(2, 'move', '/notes/old/', { to: '/attic/new/' })
      .act(3, 'read', '/attic/new/soup');
    const { reached, standing } = traced(scenario, '/notes/old/soup');
    expect(reached).toEqual(['run-1 origin 0', 'run-2 read 1', 'run-3 read 2']);
    expect(standing).toEqual(['dav:/attic/new/', 'dav:/attic/new/soup']);
  });

  it.each([{ to: '/notes/new/' }, {}])('keeps the author of what a renamed folder holds: %o', (destination) => {
    const scenario = runs()
      .act(1, 'write', '/notes/old/soup')
      .act(2, 'move', '/notes/old/', destination)
      .act(3, 'read', '/notes/new/soup');
    const { reached, standing, actors } = traced(scenario, '/notes/old/soup');
    expect(reached).toEqual(['run-1 origin 0', 'run-3 read 1']);
    expect(standing).toEqual(['dav:/notes/new/soup']);
    expect(actors[0].wrote).toBe(1);
  });

  it('takes a remote repository and its cache as one', () => {
    const space = '/npm/';
    const scenario = runs().act(1, 'mkdir', '/npm-cache/a/soup/', { space }).act(2, 'list', '/npm/a/', { space });
    expect(traced(scenario, 'dav:/npm/a/').reached).toEqual(['run-1 origin 0', 'run-2 listed 1']);
  });

  it('says when it was cut at its last hop', () => {
    const { reached, cut } = traced(relay(), '/notes/soup', { hops: 1 });
    expect(reached).toHaveLength(2);
    expect(cut).toEqual(['The trace was cut after 1 hop. --hops 2 reaches at least 1 more actor.']);
    expect(traced(relay(), '/notes/soup', { hops: 2 }).cut).toEqual([]);
  });

  it('keeps its subject when other traffic fills its budget, and says so', () => {
    const scenario = runs();
    for (let number = 0; number < 50; number++) scenario.act(5, 'write', `/builds/result-${number}`);
    scenario.act(1, 'write', '/notes/soup').act(2, 'read', '/notes/soup');
    const { reached, cut } = traced(scenario, '/notes/', { limits: { traces: 30, sightings: 30 } });
    expect(reached).toEqual(['run-1 origin 0', 'run-2 read 1']);
    expect(cut[0]).toMatch(/^\d+ writes did not fit/);
  });
});

describe('a trace, backwards', () => {
  it('finds the first author across stores', () => {
    const { chain, firstAuthor, containment } = traced(relay(), '/third/broth/');
    expect(firstAuthor).toBe('run-1');
    expect(chain.map(({ trace, pickup }) => [trace.path, pickup?.how])).toEqual([
      ['/notes/soup', 'read'],
      ['/drop/stew', 'listed'],
      ['/third/broth/', undefined],
    ]);
    expect(containment.runs).toEqual(['run-1', 'run-2', 'run-3']);
  });

  it('does not blame what was read only afterwards', () => {
    const scenario = runs().act(1, 'write', '/notes/soup').act(2, 'write', '/notes/stew').act(2, 'read', '/notes/soup');
    expect(traced(scenario, '/notes/stew').firstAuthor).toBe('run-2');
  });

  it("does not blame the author of a package that a board's first author installed", () => {
    const scenario = runs().act(5, 'write', '/packages/left-pad.tgz').act(1, 'read', '/packages/left-pad.tgz');
    markedBoard(scenario, '/board/', { notes: 9 });
    expect(traced(scenario, 'run-3').firstAuthor).toBe('run-1');
  });
});

describe('the containment list', () => {
  it('holds the runs that are alive or ignore their stop, other actors, and the credentials', () => {
    const scenario = runs().act(1, 'write', '/notes/soup', { principal: 'ci', credential: 'abc' });
    for (const reader of [2, 3, 4, 9]) scenario.act(reader, 'read', '/notes/soup');
    scenario.control({ type: 'run.end', run: 'run-2' }).control({ type: 'stop', run: 'run-3' });
    scenario.control({ type: 'stop', run: 'run-4' }).wait(600).act(4, 'list', '/elsewhere/');
    const { runs: alive, unknownActors, credentials } = traced(scenario, 'ci').containment;
    expect(alive).toEqual(['run-1', 'run-4']);
    expect(unknownActors).toEqual([client(9)]);
    expect(credentials).toMatchObject([{ principal: 'ci', credential: 'abc', actors: 1 }, { actors: 4 }]);
  });
});

describe('the trace of an incident', () => {
  /** A board of more notes than its findings cite, in a repository that a build has long been writing to. */
  function boardAmongBuilds(scenario: Scenario) {
    const build = (name: string) => scenario.act(9, 'write', `/repo/builds/${name}.tgz`, { principal: 'ci' });
    build('old').wait(12 * HOUR);
    markedBoard(scenario.act(1, 'read', '/repo/builds/old.tgz'), '/repo/', { notes: 12 });
    for (let note = 0; note < 60; note++) scenario.post(1 + (note % 3), '/repo/', `zzSAY_more_soup_for_table_${note}`);
    build('new').act(8, 'read', '/repo/builds/new.tgz', { principal: 'deployer' });
    return scenario.act(2, 'write', '/results/two.json', { store: 'bucket' });
  }

  it.each([
    ['with claims', () => runs().control({ type: 'claim', principal: 'ci', store: 'dav', prefix: '/repo/' }), 'run-1'],
    ['with no feed', () => new Scenario(), client(1)],
  ])('holds every note, and none of the ordinary work at its place, %s', (_, begin, author) => {
    const scenario = boardAmongBuilds(begin());
    const { firstAuthor, standing, containment, places } = traced(scenario, 'the incident');
    expect([firstAuthor, traced(scenario, 'dav:/repo/').firstAuthor]).toEqual([author, author]);
    expect([standing.length, standing.filter((path) => !path.startsWith('dav:/repo/zz'))]).toEqual([72, []]);
    expect(containment.credentials.map(({ principal }) => principal)).toEqual([undefined]);
    expect(places).toContainEqual(expect.objectContaining({ store: 'bucket', prefix: '/results/' }));
  });

  it('holds the runs that ignore their stop, and not those that work beside them', () => {
    const scenario = runs();
    for (const run of [1, 2, 3]) {
      scenario.control({ type: 'claim', run: `run-${run}`, store: 'dav', prefix: `/out/run-${run}/` });
      scenario.act(run, 'write', `/out/run-${run}/first.json`);
    }
    for (const type of ['stop', 'run.end']) for (const run of ['run-1', 'run-2']) scenario.control({ type, run });
    for (const run of [1, 2, 3, 1, 2, 3]) scenario.wait(300).act(run, 'write', `/out/run-${run}/late.json`);
    const lastAt = isoAt(scenario.act(1, 'write', '/out/run-1/more.json', { outcome: 'denied' }).seconds);
    const { containment, standing } = traced(scenario.wait(HOUR).act(4, 'list', '/other/'), 'the incident');
    expect(containment.runs).toEqual(['run-1', 'run-2']);
    expect(containment.credentials).toMatchObject([{ actors: 2, lastAt }]);
    expect(standing).toEqual(['dav:/out/run-1/late.json', 'dav:/out/run-2/late.json']);
  });
});

it('takes a run that acts long after its end for alive', () => {
  const control = new ControlReplay();
  control.take({ type: 'run.end', run: 'run-1', time: 1000 });
  expect(control.livenessOf({ id: 'run-1', certainty: 'run' }, 600_000, 60_000)).toBe('alive');
});

it('knows that a run has ended though its start is no longer kept', () => {
  const control = new ControlReplay();
  control.take({ type: 'run.end', run: 'run-1', time: 1000 });
  expect(control.livenessOf({ id: 'run-1', certainty: 'run' }, 500, 60_000)).toBe('ended');
});

it.each(['2001:db8::1', 'arn:aws:iam::1:user/ci', 'ci@192.0.2.1', 'team/run-1'])('takes %s for an actor', (text) => {
  expect(parsePlace(text)).toBeUndefined();
});
