import type { Act } from '../../../model/act.js';
import type { ShardContext, Watcher } from '../../../model/detector.js';
import type { Sign, Trait } from '../../../model/finding.js';
import { covers } from '../../../model/path.js';
import type { Severity } from '../../../model/severity.js';
import { keyOf } from '../../../model/state.js';
import { distinctCount } from '../../common/counting.js';
import { mayLeaveName } from '../../common/left-names.js';
import { evidenceIn, hasLead, leadingFeatures } from './evidence.js';
import type { Feature } from './features.js';
import { type Contribution, contributionsOf, pointsOf, type ScoreModel } from './model.js';
import { BOARD_LIKE, SIGN_OF } from './signs.js';
import type { ScoredWrite, ScoreWindow } from './window.js';
import { type UpdatedWindow, WindowStore } from './window-store.js';
import { describeContributions, describeScore, termsIn } from './wording.js';

/** A score up to `low` below the threshold is a weak finding. One `high` above it, from many writers, is severe. */
const MARGIN = { low: 1.5, high: 4 };
const MANY_WRITERS = 4;
/**
 * `names` features that add this much, net of `against`, always give a weak finding, so that a return is seen early.
 */
const MIN_NAME_POINTS = 3;
/** The word lists are never the only evidence: an alert needs this many points from other features. */
const MIN_WORDLESS_POINTS = 1;

export interface Scoring {
  model: ScoreModel;
  /** Called for each window that takes a write, whatever its score. */
  onWindow?(updated: UpdatedWindow, act: Act): void;
}

interface ScoredWindow extends UpdatedWindow {
  contributions: Contribution[];
  severity: Severity;
}

function severityOf(window: ScoreWindow, contributions: Contribution[], threshold: number): Severity | undefined {
  const margin = pointsOf(contributions) - threshold;
  if (margin < -MARGIN.low && pointsOf(contributions, 'names', 'against') < MIN_NAME_POINTS) return undefined;
  if (margin < 0 || pointsOf(contributions, 'names', 'rhythm') < MIN_WORDLESS_POINTS) return 'low';
  return margin >= MARGIN.high && distinctCount(window.writes, ({ writer }) => writer) >= MANY_WRITERS
    ? 'high'
    : 'medium';
}

/** The handles and prefixes by which this board would be recognised if it came back. */
function traitsOf(window: ScoreWindow): Trait[] {
  const handles = (['addressed', 'addressedByWord', 'addressedAlone'] as const).flatMap((each) =>
    termsIn(window, each),
  );
  return [
    ...handles.map((handle): Trait => `handle:${handle}`),
    ...termsIn(window, 'adopted').map((prefix): Trait => `mark:${prefix}`),
  ];
}

const isSameWrite = ({ note: a }: ScoredWrite, { note: b }: ScoredWrite): boolean =>
  a.key === b.key && a.event.time === b.event.time;

/** Marks the writes as cited by a finding in all the windows, and returns those that it did not cite before. */
function markCited(writes: readonly ScoredWrite[], finding: string, windows: readonly UpdatedWindow[]): ScoredWrite[] {
  const all = windows.flatMap(({ window }) => window.writes);
  return writes.filter((write) => {
    if (write.citedBy === finding) return false;
    const copies = all.filter((each) => isSameWrite(each, write));
    const isNew = copies.every(({ citedBy }) => citedBy !== finding);
    for (const copy of copies) copy.citedBy = finding;
    return isNew;
  });
}

/**
 * Finds boards that have no known mark. Each write gets features, such as "addresses another writer" or "is in an
 * inbox", and a logistic regression scores the last 24 writes of its folder and of the two above. Of the windows that
 * are most severe, the narrowest is reported.
 */
export function watchScore(context: ShardContext<'marker'>, { model, onWindow: onPlace }: Scoring): Watcher[] {
  const { findings, tuning } = context;
  const all = new WindowStore(context);

  /** Keeps an open finding's sign while its feature still leads, so that one score does not count as two findings. */
  function signOf(leads: readonly Feature[], act: Act, prefix: string): Sign {
    const signs = leads.map((lead) => SIGN_OF[lead] ?? BOARD_LIKE);
    return signs.find((sign) => findings.prefixesOf(sign, act).includes(prefix)) ?? (signs[0] as Sign);
  }

  function report(act: Act, scored: ScoredWindow, threshold: number, windows: readonly UpdatedWindow[]): void {
    const { window, contributions, severity } = scored;
    const leads = leadingFeatures(contributions);
    const evidence = evidenceIn(scored, leads);
    // Evidence inside a known board is reported at that board.
    const boards = findings.boardsIn(act);
    const board = windows.findLast(({ prefix }) => boards.includes(prefix) && covers(prefix, evidence.prefix));
    const prefix = board?.prefix ?? evidence.prefix;
    const sign = signOf(leads, act, prefix);
    const fresh = markCited(evidence.writes, keyOf(sign.name, prefix), windows);
    if (fresh.length === 0) return;
    findings.report(sign, act, prefix, {
      severity,
      observed: `${describeScore(window, pointsOf(contributions), threshold)}: ${describeContributions(window, contributions)}.`,
      witnesses: fresh.map(({ note }) => note),
      traits: traitsOf(window),
    });
  }

  function watch(act: Act): void {
    const windows = all.add(act);
    if (onPlace) for (const updated of windows) onPlace(updated, act);
    const leading = windows.filter(({ window }) => hasLead(window, model));
    if (leading.length === 0) return;
    const threshold = model.thresholds[tuning(act.event.store).sensitivity];
    const candidates = leading.flatMap((updated): ScoredWindow[] => {
      const contributions = contributionsOf(updated.window, model);
      const severity = severityOf(updated.window, contributions, threshold);
      return severity ? [{ ...updated, contributions, severity }] : [];
    });
    const isFound = (wanted: Severity): ScoredWindow | undefined =>
      candidates.find(({ severity }) => severity === wanted);
    const best = isFound('high') ?? isFound('medium') ?? candidates[0];
    if (best) report(act, best, threshold, windows);
  }

  return [
    { wants: mayLeaveName, watch },
    { wants: (kind) => !mayLeaveName(kind), watch: (act) => all.observe(act) },
  ];
}
