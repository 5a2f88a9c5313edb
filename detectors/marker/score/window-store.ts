import type { Act } from '../../../model/act.js';
import type { ShardContext } from '../../../model/detector.js';
import { targetOf } from '../../../model/event.js';
import { type Hash, hashText } from '../../../model/hash.js';
import { covers } from '../../../model/path.js';
import { folderKeyOf } from '../../../model/site.js';
import { enclosingFolders } from '../../common/folder-aggregator.js';
import { FolderFloods } from '../../common/folder-floods.js';
import { leavesName } from '../../common/left-names.js';
import { markListsOf } from '../marks.js';
import { ClientTracker, type ClientVariety, mayHaveLooked, writerOf } from './clients.js';
import { BIT, MAIL_BITS } from './features.js';
import { type LinkRules, linkToEarlier } from './links.js';
import { type CandidateNote, leavesDocument, type Medium, noteOf } from './note.js';
import {
  addWrite,
  countDocument,
  dropWhere,
  newWindow,
  type ScoredWrite,
  type ScoreWindow,
  setFeatures,
} from './window.js';
import { WindowTable } from './window-table.js';
import { wordMatcherOf } from './word-matcher.js';
import { writesIn } from './write-set.js';

/** A window to which a write has just been added. */
export interface UpdatedWindow {
  /** The folder at which a finding about this window would be raised. */
  prefix: string;
  window: ScoreWindow;
}

const keyFor = (act: Act, scope: string, medium: Medium): Hash => hashText(medium, folderKeyOf(act, scope));

/**
 * Clears an entry's `empty` feature. Desktop clients save a file empty first, and a folder is filled after it is made.
 */
function markFilled(window: ScoreWindow, note: CandidateNote): void {
  for (const write of writesIn(window.writes, window.index.writesOf(note)))
    setFeatures(window, write, write.features & ~BIT.empty);
}

function appendNote(
  window: ScoreWindow,
  note: CandidateNote,
  writer: number | undefined,
  rules: LinkRules,
): ScoredWrite | undefined {
  if (!note.isEmpty) markFilled(window, note);
  const write = addWrite(window, note, writer);
  if (write) linkToEarlier(window, write, rules);
  return write;
}

/** Puts a late or revised note in its place. A write's features depend on those before it, so all are added again. */
function insertNote(
  window: ScoreWindow,
  note: CandidateNote,
  writer: number | undefined,
  rules: LinkRules,
): ScoredWrite | undefined {
  const { writes, documents } = window;
  const known = writes.find((each) => each.note.key === note.key && each.note.event.time === note.event.time);
  const late = known
    ? { ...known, note: { ...known.note, hasLooked: known.note.hasLooked || note.hasLooked } }
    : { note, writer, documents, citedBy: undefined };
  const all = writes.map((each) => (each === known ? late : each)).concat(known ? [] : late);
  dropWhere(window, () => true);
  let inserted: ScoredWrite | undefined;
  for (const each of all.sort((a, b) => a.note.event.time - b.note.event.time)) {
    window.documents = each.documents;
    const write = appendNote(window, each.note, each.writer, rules);
    if (write && each.citedBy) write.citedBy = each.citedBy;
    if (each === late) inserted = write;
  }
  window.documents = known ? documents : 0;
  return inserted;
}

/** Recomputes a window's writer keys once the log has shown that it can tell writers apart. */
function reassignWriters(window: ScoreWindow, variety: ClientVariety): void {
  if (window.differ === variety.differ) return;
  window.differ = variety.differ;
  for (const [at, write] of window.writes.entries()) {
    write.writer = writerOf(write.note.actor, variety);
    window.index.setWriter(at, write.writer);
    setFeatures(window, write, write.features & ~BIT.addressedAlone);
  }
}

/**
 * Keeps a window of recent writes for each folder, for the two above it, and for each rewritten file of correspondence.
 */
export class WindowStore {
  private readonly windows: WindowTable;
  private readonly clients: ClientTracker;
  private readonly floods: FolderFloods;

  constructor(private readonly context: ShardContext<'marker'>) {
    this.windows = new WindowTable(context.tables);
    this.clients = new ClientTracker(context.tables);
    this.floods = new FolderFloods(context.tables, 'score-windows');
  }

  /** Takes an act that leaves no name. It still shows how clients differ. */
  observe(act: Act): void {
    this.clients.observe(act);
  }

  /** Takes an act that may leave a name, and returns the windows to which it added a write, narrowest first. */
  add(act: Act): UpdatedWindow[] {
    const { findings, tuning, settings } = this.context;
    const { store, time } = act.event;
    const variety = this.clients.observe(act);
    if (!leavesName(act, findings)) return [];
    const { addressed, window: windowMs, words } = tuning(store);
    const isDocument = leavesDocument(act);
    const note = noteOf(act, isDocument, wordMatcherOf(words));
    if (isDocument && !act.isRevised) this.countDocument(act, note);
    if (!note) return [];

    note.hasLooked ||= mayHaveLooked(variety, time);
    const writer = writerOf(note.actor, variety);
    const rules: LinkRules = {
      minAddressed: addressed,
      isKnownMark: (lead) => markListsOf(settings().marks).name.matchesAnyPattern(lead),
    };
    const tornDownAt = findings.teardownsIn(act);
    const boards = findings.boardsIn(act);
    const mayBeLate = this.context.mayBeLate(store);
    const folders = enclosingFolders(act.space, act.folder);
    const updated: UpdatedWindow[] = [];
    for (const scope of act.replaced && note.features & MAIL_BITS ? [targetOf(act.event), ...folders] : folders) {
      // The writes of a known board must not make its parent folder look like a board too.
      const below = boards.includes(scope) ? [] : boards.filter((board) => covers(scope, board));
      const isTaken = (folder: string): boolean => below.length > 0 && below.some((board) => covers(board, folder));
      if (isTaken(act.folder)) continue;
      const key = keyFor(act, scope, note.medium);
      const window = this.windows.get(key) ?? newWindow(key, variety.differ);
      const oldestIn = (folder: string): number => Math.max(time - windowMs, tornDownAt(folder));
      dropWhere(window, (at, folder) => at <= oldestIn(folder) || isTaken(folder));
      reassignWriters(window, variety);
      if (window.writes.length === 0) window.isFlood = this.floods.countNewFolder(note);
      const isLate = mayBeLate && (act.isRevised || window.index.times.some((at) => at > time));
      const write = isLate ? insertNote(window, note, writer, rules) : appendNote(window, note, writer, rules);
      this.windows.save(window);
      if (write) updated.push({ prefix: covers(scope, act.folder) ? scope : act.folder, window });
    }
    return updated;
  }

  private countDocument(act: Act, note: CandidateNote | undefined): void {
    for (const scope of enclosingFolders(act.space, act.folder)) {
      const window = this.windows.get(keyFor(act, scope, 'entries'));
      if (!window) continue;
      if (note) markFilled(window, note);
      if (countDocument(window) || note) this.windows.save(window);
    }
  }
}
