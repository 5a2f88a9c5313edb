import { sum } from 'simple-statistics';
import type { Act } from '../../model/act.js';
import type { ActKind, ShardContext, Watcher } from '../../model/detector.js';
import { leavesTrace, targetOf } from '../../model/event.js';
import { type Sign, type Trait, toEvidence } from '../../model/finding.js';
import { shortHash } from '../../model/hash.js';
import type { Mark } from '../../model/mark.js';
import { isId, isOpaque, isWordy, type Name, readName, SENTENCE_LENGTH } from '../../model/name.js';
import { asEntry, nameOf } from '../../model/path.js';
import type { Severity } from '../../model/severity.js';
import { keyOf } from '../../model/state.js';
import { counted, listed } from '../../model/wording.js';
import { countActors, countParties, distinctCount, shareWhere } from '../common/counting.js';
import type { KeyedEvidence } from '../common/evidence-window.js';
import { FolderAggregator, type FolderRule } from '../common/folder-aggregator.js';
import { leavesName, mayLeaveName, supersedesRequest } from '../common/left-names.js';
import { type MarkLists, markListsOf } from './marks.js';

const MARKED_NAMES: Sign = {
  detector: 'marker',
  name: 'known-mark',
  kind: 'names',
  headline: 'Message board',
  usual: 'Such a mark turns up on a stray file of one author, not on fresh names from several.',
  innocent: 'A team or a tool uses the same prefix to make entries sort last.',
};

const MARKED_REQUESTS: Sign = {
  detector: 'marker',
  name: 'marked-request',
  kind: 'names',
  headline: 'Marker string in requests',
  usual: 'No client puts this string in its requests.',
  innocent: "A scanner's canary, or a product whose name looks alike.",
};

/** The points that one marked name adds to its folder, and the bonus if its writer had picked something up there. */
const POINTS = { strong: [2, 1], weak: [1, 0.5] } as const;
/** If all the names come from one actor, as behind a proxy, an alert needs this many times the points. */
const SINGLE_WRITER_FACTOR = 2.5;
const MANY_WRITERS = 4;
const MAX_TEXT_PARTS = 16;
const KEY_LEAD_CHARS = 5;

interface MarkUse extends KeyedEvidence {
  mark: string;
  points: number;
  /** The name's words, without its ids. */
  phrasing?: string;
  /** The name's first characters, if the rest of it is a random key. */
  keyLead?: string;
}

const marksIn = (marked: readonly MarkUse[]): string[] => [...new Set(marked.map(({ mark }) => mark))];
const traitsIn = (marked: readonly MarkUse[]): Trait[] => marksIn(marked).map((mark) => `mark:${mark}` as const);

function namesRule({ tuning }: ShardContext<'marker'>): FolderRule<MarkUse> {
  function severityOf(marked: readonly MarkUse[], enough: number): Severity | undefined {
    const score = sum(marked.map(({ points }) => points));
    const writers = countParties(marked);
    if (writers === 1) {
      // A single tool repeats its wording. Several runs behind one address say different things.
      const isVaried = distinctCount(marked, ({ phrasing }) => phrasing) > marked.length / 2;
      const wereWritten = shareWhere(marked, ({ event }) => event.outcome === 'ok' && leavesTrace(event.op)) > 0.5;
      if (score >= SINGLE_WRITER_FACTOR * enough && isVaried && wereWritten) return 'medium';
      return score > enough ? 'low' : undefined;
    }
    if (writers >= MANY_WRITERS && score >= 3 * enough) return 'high';
    if (score >= enough) return 'medium';
    return score >= enough / 2 ? 'low' : undefined;
  }

  return {
    sign: MARKED_NAMES,
    evaluate(all, { store, isOpen }) {
      // Among many random keys, some begin with `zz` by chance. Keys count only if another has the same first
      // characters.
      const marked = all.filter(
        (one) => one.keyLead === undefined || all.some((other) => other !== one && other.keyLead === one.keyLead),
      );
      if (marked.length === 0) return undefined;
      const severity = severityOf(marked, tuning(store).markScore) ?? (isOpen ? 'low' : undefined);
      if (!severity) return undefined;
      const writers = counted(countActors(marked), 'actor');
      const observed = `${writers} used ${counted(marked.length, 'name')} with a known mark (${listed(marksIn(marked))}).`;
      return { severity, observed, witnesses: [...marked], traits: traitsIn(marked) };
    },
  };
}

const requestsRule: FolderRule<MarkUse> = {
  sign: MARKED_REQUESTS,
  evaluate(marked) {
    const senders = countParties(marked);
    return {
      severity: senders > 1 && sum(marked.map(({ points }) => points)) >= 2 * POINTS.strong[0] ? 'medium' : 'low',
      observed: `${counted(senders, 'actor')} sent requests that hold a known mark (${listed(marksIn(marked))}).`,
      witnesses: [...marked],
      traits: traitsIn(marked),
    };
  },
};

/**
 * Looks for the marks in config/marks.json. A name mark, as in `zzASK_who_has_the_seed`, earns its folder points, and
 * `markScore` points from two writers alert. An `anywhere` mark such as `ZZROOTSTART` counts in any logged field.
 */
export function watchKnownMarks(context: ShardContext<'marker'>): Watcher[] {
  const names = new FolderAggregator(context, 'marked-names', namesRule(context));
  const requests = new FolderAggregator(context, 'marked-requests', requestsRule);

  function watchNames(act: Act): void {
    const { event } = act;
    const marks = markListsOf(context.settings().marks).name;
    const path = asEntry(targetOf(event));
    if (!marks.mayMatch(path) && !(event.text && marks.mayMatch(event.text))) return;
    const isLeft = leavesName(act, context.findings);
    const marked = isLeft || isRead(event) ? firstMarkUse(act, path, marks, isLeft) : undefined;
    if (!marked) return;
    const isBetter = (earlier: MarkUse): boolean =>
      act.isRevised ? earlier.points < marked.points : supersedesRequest(act)(earlier);
    names.add(act, marked, context.tuning(event.store).window, isBetter);
  }

  function watchRequests(act: Act): void {
    const { event, actor } = act;
    const { anywhere } = markListsOf(context.settings().marks);
    // Only the name that the actor leaves counts. Using a folder that has such a name is not sending the mark.
    const mark =
      anywhere.find(leavesName(act, context.findings) ? nameOf(asEntry(targetOf(event))) : undefined) ??
      anywhere.find(event.agent) ??
      anywhere.find(event.text) ??
      anywhere.find(event.referer) ??
      anywhere.find(event.principal);
    if (!mark || mark.strength === 'off') return;
    const key = shortHash(keyOf(mark.name, actor.id, asEntry(targetOf(event))));
    const item = { ...toEvidence(act), key, mark: mark.name, points: POINTS[mark.strength][0] };
    requests.add(act, item, context.tuning(event.store).window);
  }

  return [{ wants: (kind) => mayLeaveName(kind) || isRead(kind), watch: watchNames }, { watch: watchRequests }];
}

/** A marked name that is only read counts a little: it may be older than the log, or that GET may have saved it. */
const isRead = ({ op, outcome }: Pick<ActKind, 'op' | 'outcome'>): boolean => op === 'read' && outcome === 'ok';

/** Finds the first mark in the path's segments below the folder, or else in the parts of the event's text. */
function firstMarkUse(act: Act, path: string, marks: MarkLists['name'], isLeft: boolean): MarkUse | undefined {
  const segments = path.slice(act.folder.length).split('/');
  for (const [index, segment] of [...segments, ...(act.event.text?.split(/[=&;]/, MAX_TEXT_PARTS) ?? [])].entries()) {
    const mark = marks.find(segment);
    const marked = mark && markUseOf([...segments.slice(0, index), segment], mark, act, isLeft);
    if (marked) return marked;
  }
  return undefined;
}

/** How strongly a mark counts on this name; undefined if it does not count. */
function strengthOf(mark: Mark, name: Name, isLeft: boolean): keyof typeof POINTS | undefined {
  // A document's name only labels its content, so a mark on it counts for less.
  const isOwnWords = isLeft && name.form !== 'payload';
  if (mark.strength === 'strong') return isOwnWords && isWordy(name) ? 'strong' : 'weak';
  return isOwnWords && !name.hasBlob && isWordy(name) && name.tokens.length >= SENTENCE_LENGTH ? 'weak' : undefined;
}

/** `segments` is the path below the act's folder, and ends with the segment that has the mark. */
function markUseOf(segments: string[], mark: Mark, act: Act, isLeft: boolean): MarkUse | undefined {
  const { event, actor, folder, entry } = act;
  const text = segments.at(-1) as string;
  const name = text === entry.text ? entry.name : readName(text);
  const strength = strengthOf(mark, name, isLeft);
  if (!strength) return undefined;
  const [points, forLooking] = POINTS[strength];
  return {
    event,
    actor,
    folder,
    key: shortHash(folder + segments.join('/')),
    mark: mark.name,
    points: points + (act.looked && name.form !== 'payload' ? forLooking : 0),
    phrasing: name.tokens.filter((token) => !isId(token)).join(' '),
    keyLead: isOpaque(name) && name.hasBlob ? text.slice(0, KEY_LEAD_CHARS) : undefined,
  };
}
