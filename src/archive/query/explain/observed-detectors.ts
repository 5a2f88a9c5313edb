import { DETECTORS, detectorsWithScoring } from '../../../../detectors/detectors.js';
import { MODEL } from '../../../../detectors/marker/score/model.js';
import type { Scoring } from '../../../../detectors/marker/score/score.js';
import type { Act } from '../../../../model/act.js';
import type { AnyDetector, FleetView, OpenFindings } from '../../../../model/detector.js';
import { type BuiltInName, detectorsSchema } from '../../../../model/detector-settings.js';
import type { Sign, Verdict } from '../../../../model/finding.js';
import { type Settings, storeSettings } from '../../../../model/settings.js';
import { tuningOf } from '../../../../model/tuning.js';

/** The lowest values that the config allows. */
const LOWEST_THRESHOLDS = detectorsSchema.parse({
  'unclaimed-write': { pickups: 1 },
  marker: { sensitivity: 'highest', markScore: 1, addressed: 1, pieces: 2 },
  'fan-out': { participants: 2, rise: 1 },
  'synchronized-retries': { actors: 2, rounds: 4 },
  resurrection: {},
  'coordination-ratio': { acts: 1, ratio: 1 },
  relay: { pickups: 2, pageSaves: 3, pageWriters: 2 },
} satisfies Record<BuiltInName, object>);

/** Settings under which every built-in detector is on in this store, with its lowest thresholds. */
export function mostSensitiveSettings(settings: Settings, store: string): Settings {
  const own = storeSettings(settings, store);
  const lowered = DETECTORS.filter(({ name }) => name in LOWEST_THRESHOLDS).map(({ name }) => [
    name,
    { ...tuningOf(settings, store, name), ...LOWEST_THRESHOLDS[name as keyof typeof LOWEST_THRESHOLDS], mode: 'on' },
  ]);
  const detectors = { ...own.detectors, ...Object.fromEntries(lowered) };
  return { ...settings, stores: { ...settings.stores, [store]: { ...own, detectors } } };
}

export type DetectorView = { fleet: FleetView; settings(): Settings };

/** Wraps the detectors so that a caller sees their reports and scores, and the fleet and settings that they use. */
export class ObservedDetectors {
  readonly detectors: AnyDetector[];
  context: DetectorView | undefined;

  constructor(
    onReport: (sign: Sign, act: Act, prefix: string, verdict: Verdict) => void,
    onPlace: Scoring['onWindow'],
  ) {
    this.detectors = detectorsWithScoring({ model: MODEL, onWindow: onPlace }).map((detector) => ({
      ...detector,
      watch: (context) => {
        const { findings } = context;
        this.context = context;
        const observed: OpenFindings = {
          prefixesOf: (sign, act) => findings.prefixesOf(sign, act),
          boardsIn: (act) => findings.boardsIn(act),
          teardownsIn: (act) => findings.teardownsIn(act),
          wasWiped: (act) => findings.wasWiped(act),
          // The caller is shown whole verdicts.
          cite: () => false,
          report(...report) {
            onReport(...report);
            findings.report(...report);
          },
        };
        return detector.watch({ ...context, findings: observed });
      },
    }));
  }
}
