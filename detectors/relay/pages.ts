import type { Act } from '../../model/act.js';
import type { ShardContext } from '../../model/detector.js';
import type { Tuning } from '../../model/detector-settings.js';
import { targetOf } from '../../model/event.js';
import { type Evidence, toEvidence } from '../../model/finding.js';
import { placeHash } from '../../model/hash.js';
import { formOfName } from '../../model/name.js';
import { nameOf } from '../../model/path.js';
import { HOUR_MS } from '../../model/time.js';
import { counted, formatSpan } from '../../model/wording.js';
import { countActors, distinctCount, largestGroup } from '../common/counting.js';
import { isHashNamed } from './hash-names.js';
import { bytesAdded } from './inferred-reads.js';
import { PAGES_BY_TURNS } from './signs.js';
import type { ToolPlaces } from './tool-places.js';

const MAX_FOLDERS = 10_000;
const MAX_SAVES = 64;
/**
 * The multiples of `pageSaves` and `pageWriters` that each window needs: in six hours, more people meet by chance.
 * `hubs` is how many of the busiest writers are taken for maintainers.
 */
const PACES = [
  { windowMs: HOUR_MS, saves: 1, writers: 1, hubs: 1 },
  { windowMs: 6 * HOUR_MS, saves: 2, writers: 1.5, hubs: 2 },
];
const MEMORY_MS = Math.max(...PACES.map(({ windowMs }) => windowMs));
/** A message is a few lines. A save that adds more than this is a piece of work. */
const MAX_ADDED_BYTES = 1500;
/** A single list to which many people each add is ordinary, so several pages are needed. */
const MIN_PAGES = 3;
/** One commit can touch many files, so only this many of a writer's saves count. */
const MAX_SAVES_PER_WRITER = 3;
/** A maintainer who follows up on each contributor is ordinary, so this many turns must not involve maintainers. */
const MIN_TURNS_AMONG_OTHERS = 3;
const PROSE = /\.(?:html?|rst|adoc|tex)$/i;

interface Save extends Evidence {
  added: number;
  /** The page's previous writer, and when it wrote. */
  after: string;
  afterAt: number;
}

function isPage(path: string): boolean {
  return (PROSE.test(path) || formOfName(nameOf(path)) !== 'payload') && !isHashNamed(path);
}

const pagesOf = (saves: readonly Save[]): number => distinctCount(saves, ({ event }) => event.path);

/** The saves that the `hubs` busiest writers neither made nor came just before. */
function amongOthers(saves: readonly Save[], hubs: number): readonly Save[] {
  if (hubs === 0) return saves;
  const involved = saves.flatMap(({ actor, after }) => [actor.id, after]);
  const [hub] = largestGroup(involved, String);
  const others = saves.filter(({ actor, after }) => actor.id !== hub && after !== hub);
  return amongOthers(others, hubs - 1);
}

/** Counts turns. A commit to many pages, such as a string for each translation, is one turn with all its follow-ups. */
function turnsOf(saves: readonly Save[]): number {
  const followed = saves.map(({ after, afterAt }) => `${afterAt} ${after}`);
  const turns = saves.map(({ actor, event }, index) => {
    const isAfterMany = followed.some((commit, other) => other !== index && commit === followed[index]);
    return isAfterMany ? followed[index] : `${event.time} ${actor.id}`;
  });
  return new Set(turns).size;
}

/** The recent saves, if they are enough to alert at either pace. */
function matchingSaves(
  all: readonly Save[],
  now: number,
  { pageSaves, pageWriters }: Tuning<'relay'>,
): Save[] | undefined {
  for (const pace of PACES) {
    const saves = all.filter(({ event }) => now - event.time < pace.windowMs);
    const isBusy = saves.length >= pace.saves * pageSaves && countActors(saves) >= pace.writers * pageWriters;
    if (isBusy && pagesOf(saves) >= MIN_PAGES && turnsOf(amongOthers(saves, pace.hubs)) >= MIN_TURNS_AMONG_OTHERS)
      return saves;
  }
  return undefined;
}

function describeSaves(saves: readonly Save[]): string {
  const times = saves.map(({ event }) => event.time);
  const span = formatSpan(Math.max(...times) - Math.min(...times));
  const largest = counted(Math.max(...saves.map(({ added }) => added)), 'byte');
  const what = `${counted(countActors(saves), 'writer')} lengthened ${counted(pagesOf(saves), 'page')} ${saves.length} times`;
  return `Within ${span}, ${what}, each time after another writer and by at most ${largest}.`;
}

/**
 * Finds a board in a wiki, with no fleet needed: within an hour, seven saves by four writers each add a few lines to a
 * page that another writer saved last, across at least three pages of one folder.
 */
export function watchPages(context: Omit<ShardContext<'relay'>, 'hint'>, tools: ToolPlaces): (act: Act) => void {
  const { findings } = context;
  const folders = context.tables.openByHash<Save[]>('relay-page-saves', MAX_FOLDERS, (saves) =>
    Math.min(3, countActors(saves)),
  );

  return (act) => {
    const { event, actor, folder, replaced } = act;
    const added = bytesAdded(act) ?? 0;
    if (!replaced || added <= 0 || added > MAX_ADDED_BYTES || act.isSanctioned) return;
    if (!isPage(event.path) || tools.of(act, targetOf(event), event.agent)) return;

    const key = placeHash(event.store, folder);
    const since = Math.max(event.time - MEMORY_MS, findings.teardownsIn(act)(folder));
    const recent = (folders.get(key) ?? []).filter((save) => save.event.time > since);
    const oldest = recent.filter((save) => save.actor.id === actor.id).at(-MAX_SAVES_PER_WRITER);
    const saves: Save[] = [
      ...recent.filter((save) => save !== oldest).slice(1 - MAX_SAVES),
      { ...toEvidence(act), added, after: replaced.author.id, afterAt: replaced.time },
    ];
    folders.set(key, saves);

    const isOpen = findings.prefixesOf(PAGES_BY_TURNS, act).includes(folder);
    const matching = isOpen ? saves : matchingSaves(saves, event.time, context.tuning(event.store));
    if (!matching) return;
    const witnesses = isOpen ? saves.slice(-1) : matching;
    findings.report(PAGES_BY_TURNS, act, folder, { severity: 'medium', observed: describeSaves(matching), witnesses });
  };
}
