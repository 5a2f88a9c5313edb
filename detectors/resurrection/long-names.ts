import type { Act } from '../../model/act.js';
import type { ShardContext, Watcher } from '../../model/detector.js';
import { type Evidence, type Finding, type Place, toEvidence } from '../../model/finding.js';
import { isId, type Name, readName, termsOf } from '../../model/name.js';
import { keyOf } from '../../model/state.js';
import { DAY_MS } from '../../model/time.js';
import { countActors } from '../common/counting.js';
import { isMiss } from '../common/left-names.js';
import { commentOf } from './exchanges.js';
import { boardHas, describeTraits, type Recognition } from './shared-traits.js';

const MAX_WRITERS = 100_000;
const MIN = { tokens: 7, writers: 2, handles: 2 };
/** `tokens` leaves out UUIDs, and a name's two handles may be UUIDs. */
const MIN_TOKENS_BESIDE_IDS = MIN.tokens - MIN.handles;

/** A long name is not suspicious by itself, but a board that returns in disguise may use its old handles in them. */
export interface LongName extends Evidence {
  place: Place;
  tokens: string[];
}

/** The words and ids of a long name. A board's handles may be stored as tokens or as terms, so both are given. */
function tokensOf(text: string, name: Name): string[] | undefined {
  const { tokens, form } = name;
  if (tokens.length < MIN_TOKENS_BESIDE_IDS || (form !== 'bare' && form !== 'plain')) return undefined;
  const terms = termsOf(text, name);
  return Math.max(tokens.length, terms.length) < MIN.tokens ? undefined : [...new Set([...tokens, ...terms])];
}

/** Sends long names, comments, properties and misses to the correlate stage: one a day for each writer and surface. */
export function watchLongNames({ tables, findings, hint }: ShardContext<'resurrection', LongName>): Watcher {
  const sentAt = tables.open<number>('long-names-sent', MAX_WRITERS);

  function watch(act: Act): void {
    const comment = commentOf(act);
    const tokens = (comment && tokensOf(comment, readName(comment))) || tokensOf(act.entry.text, act.entry.name);
    if (!tokens || (!act.left && findings.wasWiped(act))) return;
    const { event, actor, space, surface } = act;
    const key = keyOf(event.store, actor.id, surface);
    if (event.time - (sentAt.get(key) ?? Number.NEGATIVE_INFINITY) < DAY_MS) return;
    sentAt.set(key, event.time);
    hint({ ...toEvidence(act), place: { store: event.store, space, prefix: surface }, tokens });
  }

  return { wants: (kind) => (kind.hasLeft || isMiss(kind)) && !kind.isSanctioned && !kind.isRevised, watch };
}

/** Recognises a board once two writers have used two of its handles in one place's long names. */
export function recogniseByNames(names: readonly LongName[], boards: readonly Finding[]): Recognition | undefined {
  const handles = new Set<string>();
  const witnesses: LongName[] = [];
  for (const name of names) {
    // Only ids count. A handle that is an ordinary word turns up in names by chance.
    const found = name.tokens.filter((token) => isId(token) && boardHas(boards, 'handle', token));
    if (found.length === 0) continue;
    for (const handle of found) handles.add(handle);
    witnesses.push(name);
    if (handles.size >= MIN.handles && countActors(witnesses) >= MIN.writers) {
      return { at: name.event.time, inCommon: [describeTraits('handle', [...handles])], witnesses };
    }
  }
  return undefined;
}
