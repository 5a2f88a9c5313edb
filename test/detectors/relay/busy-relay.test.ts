import { expect, test } from 'vitest';
import { relay } from '../../../detectors/relay/relay.js';
import { ObservedDetectors } from '../../../src/archive/query/explain/observed-detectors.js';
import { CorrelateStage } from '../../../src/engine/correlate-stage.js';
import { ShardStage } from '../../../src/engine/shard-stage.js';
import { MINUTE, Scenario, verdictsOf } from '../../support/scenario.js';

const TURNS = 150;

/** For five minutes, each of seven clients in turn reads the last note and leaves the next. */
function busyRelay(): Scenario {
  const scenario = new Scenario({ fleet: { addresses: ['192.0.2.0/24'] }, detectors: { marker: { mode: 'off' } } });
  for (let turn = 0; turn < TURNS; turn++)
    scenario.act(turn % 7, 'read', `/pub/${turn}.md`).act(turn % 7, 'write', `/pub/${turn + 1}.md`);
  return scenario;
}

function signalsOf({ entries, settings }: Scenario) {
  const signals = [];
  const shard = new ShardStage(settings, undefined, { detectors: [relay], send: (sent) => signals.push(...sent) });
  for (const entry of entries) shard.take(entry);
  shard.settle();
  return signals.filter(({ sign }) => sign?.name === 'relayed');
}

test('a busy relay has the same records as if each pick-up were put in words', () => {
  const { entries, settings } = busyRelay();
  const ignore = () => {};
  const worded = verdictsOf(entries, settings, { detectors: new ObservedDetectors(ignore, ignore).detectors });
  const { findings, incidents, alerts, sign } = verdictsOf(entries, settings);
  expect(sign('relayed').chain).toHaveLength(8);
  expect([findings, incidents, alerts]).toEqual([worded.findings, worded.incidents, worded.alerts]);
});

test('a busy relay sends its chain while that grows, and then once a minute', () => {
  const scenario = busyRelay();
  const signals = signalsOf(scenario);
  expect(signals).toHaveLength(TURNS - 2);
  expect(signals.filter(({ verdict }) => verdict.chain).length).toBeLessThanOrEqual(7 + scenario.seconds / MINUTE);
});

test('a busy relay is raised again, with its chain, if its finding was dropped', () => {
  const scenario = busyRelay();
  const stage = new CorrelateStage(scenario.settings);
  for (const signal of signalsOf(scenario).slice(TURNS / 2)) stage.takeSignals([signal], signal);
  const [finding] = stage.verdicts.findings();
  expect(finding).toMatchObject({ severity: 'medium', summary: expect.stringMatching(/^Relay between runs\. /) });
  expect(finding.chain).toHaveLength(8);
});
