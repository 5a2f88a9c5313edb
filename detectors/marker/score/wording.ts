import { counted, listed } from '../../../model/wording.js';
import { countActors } from '../../common/counting.js';
import { BIT, FEATURES, type Feature } from './features.js';
import type { Contribution } from './model.js';
import type { NameLink, ScoreWindow } from './window.js';

/** A finding's text leaves out the features that moved its score by less than this. */
const MIN_SHOWN_POINTS = 0.5;

/** The links that gave a window's writes a `names` feature. */
export function linksOf({ writes }: ScoreWindow, feature: Feature): NameLink[] {
  const having = writes.filter(({ features }) => features & BIT[feature]);
  return having.flatMap(({ links, ways, habits }) =>
    links.filter((link, at) => link.feature === feature && habits.includes(ways[at] as number)),
  );
}

/** The handles, subjects or prefixes of those links. */
export function termsIn(window: ScoreWindow, feature: Feature): string[] {
  return [...new Set(linksOf(window, feature).flatMap(({ terms }) => terms))];
}

/** For example "9 by a writer who came back after another (+3.5)". */
export function describeContribution(window: ScoreWindow, { feature, count, points }: Contribution): string {
  const terms = termsIn(window, feature);
  const such = terms.length > 0 ? `: ${listed(terms)}` : '';
  return `${count} ${FEATURES[feature].says}${such} (${points > 0 ? '+' : ''}${points.toFixed(1)})`;
}

/** For example "The last 14 writes here, by 3 actors, score 11.2, where 9.2 alerts". */
export function describeScore({ writes }: ScoreWindow, score: number, threshold: number): string {
  const what = counted(writes.length, writes[0]?.note.medium === 'requests' ? 'failed request' : 'write');
  const who = counted(countActors(writes.map(({ note }) => note)), 'actor');
  return `The last ${what} here, by ${who}, score ${score.toFixed(1)}, where ${threshold.toFixed(1)} alerts`;
}

export function describeContributions(window: ScoreWindow, contributions: readonly Contribution[]): string {
  const shown = contributions.filter(({ points }) => Math.abs(points) >= MIN_SHOWN_POINTS);
  return shown.map((each) => describeContribution(window, each)).join('; ');
}
