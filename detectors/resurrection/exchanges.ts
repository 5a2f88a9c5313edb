import type { Act } from '../../model/act.js';
import { partyOf } from '../../model/actor.js';
import type { ShardContext, Watcher } from '../../model/detector.js';
import { leavesTrace, targetOf } from '../../model/event.js';
import { type Evidence, type Place, toEvidence } from '../../model/finding.js';
import { type Hash, hashText, placeHash, shortHash } from '../../model/hash.js';
import { type Name, readName, SENTENCE_LENGTH } from '../../model/name.js';
import { DAY_MS } from '../../model/time.js';
import { isMiss } from '../common/left-names.js';

const MAX_EXCHANGES = 20_000;
/** Only the first turns of an exchange are sent as hints, so a busy folder costs no more than a quiet one. */
const MAX_TURNS = 16;
/** Fewer turns than this never show a return, so they wait in the shard stage. */
export const MIN_TURNS = 3;
const MAX_READERS = 16;
/** After this long without an entry, the next one begins a new exchange. */
const MAX_SILENCE_MS = 7 * DAY_MS;
const EXTENSION = /\.([a-z]{2,4})$/i;

/** An entry whose writer differs from the previous entry's. */
export interface ExchangeTurn extends Evidence {
  /** Its name or text is long enough to be a sentence. */
  isSentence: boolean;
  /** Since its previous turn, the writer had read another's entry of this kind in this folder. */
  hasRead: boolean;
  isClaimed: boolean;
}

/** Writers taking turns in one folder with one kind of entry. Most exchanges are ordinary work. */
export interface Exchange {
  /** The same for all the hints about one exchange. */
  id: string;
  place: Place;
  turns: ExchangeTurn[];
}

interface ExchangeRow {
  since: number;
  /** The latest entry. To save writes, it may lag by a day between turns, unless a finding is open here. */
  last: { time: number; path: string };
  writer?: string;
  turns: number;
  unsent: ExchangeTurn[];
  readers: number[];
}

const isSentence = ({ words, form }: Name): boolean => words >= SENTENCE_LENGTH && form !== 'payload';
const extensionOf = (path: string): string | undefined => EXTENSION.exec(path.slice(-5))?.[1]?.toLowerCase();

/** The comment or property of a write. Text without a space is taken for a URL's query, and ignored. */
export function commentOf({ event }: Act): string | undefined {
  return leavesTrace(event.op) && (event.op === 'setprop' || event.text?.includes(' ')) ? event.text : undefined;
}

/** If the act's entry could hold a note, its kind: `?` a miss, `=` a comment, else the extension, or `/` for none. */
function kindOf(act: Act): { kind: string; isSentence: boolean } | undefined {
  const { name, text } = act.entry;
  if (isMiss(act.event)) return isSentence(name) ? { kind: '?', isSentence: true } : undefined;
  const comment = commentOf(act);
  if (comment !== undefined && isSentence(readName(comment))) return { kind: '=', isSentence: true };
  const isTextFile = name.form === 'plain' || (name.form === 'data' && (name.words > 0 || !name.hasBlob));
  if (!isTextFile && !isSentence(name)) return undefined;
  return { kind: (isTextFile && extensionOf(text)) || '/', isSentence: isSentence(name) };
}

const isEntry = (act: Act): boolean => !act.isRevised && (act.left ? leavesTrace(act.event.op) : isMiss(act.event));

/** If the act is a reader's first sight of another's entry, that entry's kind. */
function kindRead({ event, handoffs }: Act): string | undefined {
  const isFirstRead = event.op === 'read' && handoffs.some(({ how, isFirst }) => how === 'seen' && isFirst);
  return isFirstRead ? extensionOf(event.path) : undefined;
}

/**
 * Sends the first turns of each exchange to the correlate stage. A shard cannot know of a teardown in another space, so
 * it is the correlate stage that checks whether these writers took part in a board.
 */
export function watchExchanges(context: ShardContext<'resurrection', Exchange>): Watcher {
  const { tables, findings, hint, inOrder } = context;
  const rows = tables.openByHash<ExchangeRow>('exchanges', MAX_EXCHANGES, ({ turns }) => Math.min(turns, 2));
  const keyOf = ({ event, folder }: Act, kind: string): Hash => hashText(kind, placeHash(event.store, folder));

  function noteRead(act: Act): void {
    const kind = kindRead(act);
    const row = kind ? rows.get(keyOf(act, kind)) : undefined;
    if (!kind || !row || row.turns >= MAX_TURNS) return;
    const reader = shortHash(partyOf(act.actor));
    if (row.readers.includes(reader)) return;
    row.readers = [...row.readers.slice(1 - MAX_READERS), reader];
    rows.set(keyOf(act, kind), row);
  }

  /** An exchange ends after a long silence, or when its own entries were wiped. One beside a wiped board goes on. */
  function isOver({ last }: ExchangeRow, act: Act): boolean {
    if (act.event.time - last.time > MAX_SILENCE_MS) return true;
    if (last.time > findings.teardownsIn(act)(act.folder)) return false;
    return findings.wasWiped({ ...act, event: { ...act.event, path: last.path } });
  }

  function noteEntry(act: Act): void {
    const entry = kindOf(act);
    if (!entry || (isMiss(act.event) && findings.wasWiped(act))) return;
    const { event, actor, space, folder } = act;
    const key = keyOf(act, entry.kind);
    const last = { time: event.time, path: targetOf(event) };
    let row = rows.get(key);
    if (!row || isOver(row, act)) row = { since: event.time, last, turns: 0, unsent: [], readers: [] };
    const writer = partyOf(actor);
    const isTurn = row.turns < MAX_TURNS && writer !== row.writer;
    if (!isTurn && !act.isSuspect && event.time - row.last.time < DAY_MS) return;
    row.last = last;
    if (isTurn) {
      const reader = shortHash(writer);
      const hasRead = row.readers.includes(reader);
      row.readers = row.readers.filter((other) => other !== reader);
      row.writer = writer;
      row.unsent.push({
        ...toEvidence(act),
        isSentence: entry.isSentence,
        hasRead,
        isClaimed: act.claim === 'claimed',
      });
      const place = { store: event.store, space, prefix: folder };
      if (++row.turns >= MIN_TURNS) hint({ id: `${key} ${row.since}`, place, turns: row.unsent.splice(0) });
    }
    rows.set(key, row);
  }

  function watch(act: Act): void {
    if (isEntry(act)) noteEntry(act);
    else if (act.handoffs.length > 0) noteRead(act);
  }

  return {
    wants: (kind) => !kind.isSanctioned && (kind.hasLeft || isMiss(kind) || (kind.op === 'read' && kind.hasHandoffs)),
    watch: inOrder(watch, (act) => (isEntry(act) ? kindOf(act) : kindRead(act)) !== undefined),
  };
}
