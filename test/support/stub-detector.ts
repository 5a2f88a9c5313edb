import { DETECTORS } from '../../detectors/detectors.js';
import { type Scenario, verdictsOf } from './scenario.js';

/** A stub that replaces `marker`, and reports the finding that is encoded in an event's `agent` field. */
export const stubDetector = {
  name: 'marker',
  blindSpots: () => [],
  watch:
    ({ findings }) =>
    (act) => {
      if (!act.event.agent) return;
      const { severity, kind, prefix = act.folder, traits } = JSON.parse(act.event.agent);
      const sign = { detector: 'marker', name: kind, kind, headline: `Sign of ${kind}`, usual: '', innocent: kind };
      findings.report(sign, act, prefix, { severity, observed: `Saw ${kind}.`, witnesses: [act], traits });
    },
};

/** The event fields that make the stub report a finding, by default at the event's own folder. */
export const stubFinding = (severity, more = {}) => ({ agent: JSON.stringify({ severity, kind: 'names', ...more }) });

/** Each client in turn writes one file, for which the stub reports a finding. */
export function notes(scenario: Scenario, folder, clients, severity = 'medium', more = {}) {
  for (const who of clients)
    scenario.wait(20).act(who, 'write', `${folder}note-${scenario.entries.length}.md`, stubFinding(severity, more));
  return scenario;
}

/** Runs a scenario with only the stub and `resurrection`, to test how findings become incidents and alerts. */
export function runWithStubDetector({ entries, settings }: Scenario) {
  const detectors = [stubDetector, DETECTORS.find(({ name }) => name === 'resurrection')];
  const verdicts = verdictsOf(entries, settings, { detectors });
  return { ...verdicts, told: verdicts.alerts.map(({ type }) => type.replace('incident.', '')) };
}
