import type { Act } from '../../../model/act.js';
import { isSameActor } from '../../../model/actor.js';
import { leavesTrace, targetOf } from '../../../model/event.js';
import type { Evidence } from '../../../model/finding.js';
import { joinShortHashes, shortHash } from '../../../model/hash.js';
import { memo } from '../../../model/memo.js';
import { isId, isOpaque, isWordy, type Name, readName, termsOf } from '../../../model/name.js';
import { asEntry, isRef, nameOf, parentOf } from '../../../model/path.js';
import { keyOf } from '../../../model/state.js';
import { attachedText } from '../../common/left-names.js';
import { BIT, MAIL_BITS } from './features.js';
import { LIST, type WordMatcher } from './word-matcher.js';

const MAX_REMEMBERED_FOLDERS = 10_000;
const LEAD_CHARS = 24;
const EXTENSION = /.\.[a-z][a-z0-9]{0,7}$/i;
const TEXT_FILE = /\.(?:md|markdown|txt|text|msg|note|org)$/i;
const DATA_FILE = /\.(?:jsonl?|ndjson|ya?ml)$/i;
const OFFICE_LOCK_FILE = /^~\$/;
const TRANSLATION_FILE = /^[a-z]{2}(?:[-_][A-Za-z]{2,4})?\.(?:json|ya?ml)$/;
const DIGITS = /\d+/g;
/**
 * A write with a short name is kept only if it is a text file or has one of these features. Most writes are neither.
 */
const KEEP_BITS = MAIL_BITS | BIT.agents;

/** How a note is carried. A board keeps to one medium, so each has its own windows and cannot flood another's. */
export type Medium = 'entries' | 'documents' | 'texts' | 'refs' | 'requests';

/** A write, or a request for a missing name, that could be a message. Most are not. It is stored in its windows. */
export interface CandidateNote extends Evidence {
  medium: Medium;
  /** A hash of the entry. A later note with the same key is about the same entry. */
  key: number;
  /** The bits of the features that it has by itself, whatever else is in the window. */
  features: number;
  /** The words and ids of its name or text; empty if that is too short to say anything. */
  terms: string[];
  /** The terms of its parent folder's name, since a mailbox is named after its owner. */
  above: readonly string[];
  /** The short hashes by which names are compared: of each of `terms` and `above`, and then of `above` as a whole. */
  hashes: number[];
  /** A short hash of its first and last term, without digits. Names that share it probably come from one template. */
  template?: number;
  /** The first characters of its name or text, where a prefix would be. */
  lead: string;
  /** Its writer had read or listed this place, or may have, and so could know what others had left. */
  hasLooked: boolean;
  /** It is an empty folder or file. */
  isEmpty: boolean;
}

/** Messages are kept in text files, data files and files with no extension. */
const mayHoldMessage = (name: string): boolean =>
  (TEXT_FILE.test(name) || DATA_FILE.test(name) || !EXTENSION.test(name)) && !OFFICE_LOCK_FILE.test(name);

/** Whether a write leaves a document, program or archive. The end of `who.has.the.seed` is not an extension. */
export function leavesDocument({ event, entry, left }: Act): boolean {
  if (!left) return false;
  const name = nameOf(targetOf(event));
  const isSentence = name === entry.text && entry.name.form === 'bare' && isWordy(entry.name);
  return !mayHoldMessage(name) && !isSentence;
}

function mediumOf(act: Act, path: string, isDocument: boolean): Medium {
  if (!act.left) return 'requests';
  if (isRef(path)) return 'refs';
  return isDocument ? 'documents' : 'entries';
}

/**
 * The features that come from the word lists. `inbox/` or `HANDOFF.md` says what a place is for, and gives `mailbox`. A
 * title such as `why-messages-help.md` only mentions such a word, and gives the weaker `correspondence`.
 */
function featuresOfWords({ event, entry, replaced }: Act, path: string, matcher: WordMatcher): number {
  const text = nameOf(path);
  const name = text === entry.text ? entry.name : readName(text);
  // Without an extension, a hash is a cache key, and a short name may be a package's and so is no label.
  const hasExtension = EXTENSION.test(text);
  if (!hasExtension && name.hasBlob && isOpaque(name)) return 0;
  const isLabel = hasExtension && matcher.isLabel(text, name);
  // A title counts once, however often its text is saved.
  const ofName = replaced && !isLabel ? 0 : matcher.inName(text, name);
  // A repository's name is in all of its paths, so it says nothing about one folder.
  const ofPlace = matcher.inFolders(parentOf(path).slice(event.space?.length ?? 0)) | (isLabel ? ofName : 0);
  // `status/job.json` is not a message, but `agents/status/job.md` is: a text about work, kept for agents.
  const isBriefing = ofPlace & LIST.work && ofPlace & LIST.agents && TEXT_FILE.test(text);

  let features = (ofPlace | ofName) & LIST.agents ? BIT.agents : 0;
  if (ofPlace & LIST.correspondence || isBriefing) features |= BIT.mailbox;
  else if (ofName & LIST.correspondence) features |= BIT.correspondence;
  return ofPlace & LIST.ordinary || TRANSLATION_FILE.test(text) ? features | BIT.ordinary : features;
}

function featuresOfEntry(act: Act, path: string, matcher: WordMatcher): number {
  const { event, actor, replaced } = act;
  const hasGrown = replaced?.bytes !== undefined && (event.bytes ?? 0) > replaced.bytes;
  const isRefresh = replaced !== undefined && !hasGrown && isSameActor(replaced.author, actor);
  return featuresOfWords(act, path, matcher) | (isRefresh ? BIT.refreshed : 0);
}

/** The write's comment or property, if that says more than its name does. */
function wordyTextOf(act: Act): { text: string; name: Name } | undefined {
  const text = attachedText(act);
  if (text === undefined || (act.event.op !== 'setprop' && isWordy(act.entry.name))) return undefined;
  const name = readName(text);
  return isWordy(name) ? { text, name } : undefined;
}

const NO_FOLDER = { terms: [], hashes: [] };
const folderTerms = memo(MAX_REMEMBERED_FOLDERS, (folder) => {
  const terms = termsOf(nameOf(folder));
  return { terms, hashes: [...terms, `/${terms.join('/')}`].map((term) => shortHash(term)) };
});

const shapeOf = (term: string): number => shortHash(isId(term) ? term.replace(DIGITS, '') : term);

/** The act as a candidate note, or undefined if nothing about it could be a message. */
export function noteOf(act: Act, isDocument: boolean, matcher: WordMatcher): CandidateNote | undefined {
  const { event, entry, left } = act;
  const said = wordyTextOf(act);
  const { text, name } = said ?? entry;
  const path = asEntry(targetOf(event));
  const medium = said ? 'texts' : mediumOf(act, path, isDocument);
  const isMessageFile = medium === 'entries' && mayHoldMessage(nameOf(path));
  const features = isMessageFile ? featuresOfEntry(act, path, matcher) : 0;
  const isWorthKeeping = (features & KEEP_BITS) !== 0 || (isMessageFile && TEXT_FILE.test(path));
  if (!isWordy(name) && !isWorthKeeping) return undefined;

  const terms = isWordy(name) ? termsOf(text, name) : [];
  const parent = parentOf(entry.path);
  const above = terms.length > 0 && parent.length > act.space.length ? folderTerms(parent) : NO_FOLDER;
  const hashes = terms.map((term) => shortHash(term));
  return {
    event,
    // After a move whose destination was not logged, the event is the first reader's, but the author is the mover.
    actor: left?.author ?? act.actor,
    folder: act.folder,
    medium,
    key: shortHash(said ? keyOf(entry.path, text) : entry.path),
    features,
    terms,
    above: above.terms,
    hashes: hashes.concat(above.hashes),
    template:
      terms.length > 0 ? joinShortHashes(shapeOf(terms[0] as string), shapeOf(terms.at(-1) as string)) : undefined,
    lead: text.slice(0, LEAD_CHARS),
    // Logs show no read before a ref, a failed request or an unlogged move, so assume one. A logged move reads only its
    // own source, which does not count.
    hasLooked:
      medium === 'refs' || !left || !leavesTrace(event.op) || (act.looked !== undefined && event.to === undefined),
    isEmpty: left !== undefined && path === entry.path && (event.op === 'mkdir' || event.bytes === 0),
  };
}
