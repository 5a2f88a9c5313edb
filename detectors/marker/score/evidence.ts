import { covers } from '../../../model/path.js';
import { largestGroup } from '../../common/counting.js';
import { BIT, FEATURE_NAMES, FEATURES, type Feature, featureValue } from './features.js';
import type { Contribution, ScoreModel } from './model.js';
import type { ScoredWrite, ScoreWindow } from './window.js';
import type { UpdatedWindow } from './window-store.js';
import { linksOf } from './wording.js';

/** A feature must add this many points to be the subject of a finding. */
const MIN_LEADING_POINTS = 1;
/** A subfolder that holds this share of the evidence is taken as the surface, and the rest is ignored. */
const SURFACE_SHARE = 0.8;
/** Any busy folder, or any in which agents work, has these features. They support a finding but never lead it. */
const COMMONPLACE: readonly Feature[] = ['quick', 'turn', 'agents'];

const isLead = (feature: Feature, points: number): boolean =>
  points >= MIN_LEADING_POINTS && !COMMONPLACE.includes(feature);

/** Whether any feature leads. Nearly every window has none, and its score need not be worked out. */
export function hasLead({ counts, total }: ScoreWindow, { weights }: ScoreModel): boolean {
  return FEATURE_NAMES.some((feature, at) => {
    const count = counts[at] ?? 0;
    return count > 0 && isLead(feature, featureValue(feature, count, total) * weights[feature]);
  });
}

/** The features that a finding is about: those of kind `names`, most specific first, or else the highest-scoring. */
export function leadingFeatures(contributions: readonly Contribution[]): Feature[] {
  const leads = contributions.filter(({ feature, points }) => isLead(feature, points)).map(({ feature }) => feature);
  const ofNames = FEATURE_NAMES.filter((feature) => FEATURES[feature].kind === 'names' && leads.includes(feature));
  return ofNames.length > 0 ? ofNames : leads.slice(0, 1);
}

/** The writes that have one of the features, and those that they address or answer. */
function writesWith(window: ScoreWindow, features: readonly Feature[]): ScoredWrite[] {
  const bits = features.reduce((all, feature) => all | BIT[feature], 0);
  const answered = new Set(features.flatMap((feature) => linksOf(window, feature).map(({ to }) => to)));
  return window.writes.filter((write) => write.features & bits || answered.has(write.note.key));
}

/** The writes that a finding rests on, and the narrowest folder that holds nearly all of them. */
export function evidenceIn(
  { window, prefix }: UpdatedWindow,
  leads: readonly Feature[],
): { prefix: string; writes: ScoredWrite[] } {
  const all = writesWith(window, leads);
  let surface = prefix;
  for (;;) {
    const below = ({ note: { folder } }: ScoredWrite): string | undefined =>
      folder !== surface && covers(surface, folder)
        ? folder.slice(0, folder.indexOf('/', surface.length) + 1)
        : undefined;
    const largest = largestGroup(all, below);
    if (!largest[0] || largest.length < SURFACE_SHARE * all.length) break;
    surface = below(largest[0]) as string;
  }
  return { prefix: surface, writes: surface === prefix ? all : all.filter(({ note }) => covers(surface, note.folder)) };
}
