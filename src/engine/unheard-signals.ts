import { type Place, type Sign, severityOf } from '../../model/finding.js';
import { isAtLeast, type Severity } from '../../model/severity.js';
import type { Signal } from '../../model/signal.js';
import { keyOf } from '../../model/state.js';
import type { CorrelateStage } from './correlate-stage.js';

export type SignalFilter = (signal: Signal) => boolean;

function subjectOf({ sign, store, prefix }: Place & { sign: Sign }): string {
  return keyOf(sign.detector, sign.name, store, prefix);
}

/**
 * For entries that other detectors have judged before: passes the signals that add to what the stage holds at this
 * moment. A verdict is known by its sign, place and time, since other detectors may give its finding another id. A hint
 * would count twice, so only those of a detector that is not among the `earlier` ones pass.
 */
export function unheardSignals({ verdicts, drills }: CorrelateStage, earlier: readonly string[]): SignalFilter {
  const heard = new Map<string, { lastAt: number; severity: Severity }[]>();
  for (const finding of verdicts.all()) {
    const subject = subjectOf(finding);
    heard.set(subject, [...(heard.get(subject) ?? []), { lastAt: finding.lastAt, severity: severityOf(finding) }]);
  }
  return (signal) => {
    if (signal.type === 'drill') return drills.get(signal.id) === undefined;
    if (signal.type === 'hint') return !earlier.includes(signal.detector);
    if (signal.type !== 'verdict') return true;
    const findings = heard.get(subjectOf(signal)) ?? [];
    return !findings.some(
      ({ lastAt, severity }) => signal.at <= lastAt && isAtLeast(severity, signal.verdict.severity),
    );
  };
}
