// A message of the events topic is JSON (format 1), or a frame whose body is a block of the archive (format 2).
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { messageOf } from '../../../../model/errors.js';
import type { JournalEntry } from '../../../../model/journal.js';
import {
  asPacked,
  blockEnd,
  buildBlocks,
  decodeBlocks,
  encodeBlocks,
  type Packed,
  unpackEntries,
} from '../../../archive/formats/block.js';
import { type Damage, decodeFrames, encodeFrame } from '../../../archive/formats/frame.js';
import { isSoundEntry, shardEntrySchema, toWireEntry } from './entry-schema.js';
import { type Decoded, decodeMessage, encodeInChunks, reasonOf, TARGET_MESSAGE_BYTES } from './envelope.js';
import { eventsMessageSchema } from './message-schemas.js';

const MAGIC = 'SPEV';
const FORMAT = 2;
/** Fewer entries than this cost less as JSON. */
const MIN_IN_COLUMNS = 32;
/** A smaller block compresses badly, so the journal packs its entries again with their neighbours. */
const MIN_ARCHIVED = 128;

const headerSchema = eventsMessageSchema.pick({ historical: true });

export interface EventsMessage {
  entries: JournalEntry[];
  historical?: boolean;
  /** The same entries, if the journal can keep them as they came. */
  packed?: Packed;
}

interface EncodingOptions {
  historical?: boolean;
  /** Every worker reads format 2. */
  mayPack: boolean;
  /** Called for an entry that alone exceeds Kafka's limit, and is left out. */
  onTooLarge(entry: JournalEntry): void;
}

/** Encodes one partition's entries as one message, or as several if they are many. */
export async function encodeEvents(entries: JournalEntry[], options: EncodingOptions): Promise<Buffer[]> {
  const { historical, mayPack, onTooLarge } = options;
  if (!mayPack || entries.length < MIN_IN_COLUMNS) {
    return encodeInChunks(entries, { bodyOf: (part) => ({ entries: part.map(toWireEntry), historical }), onTooLarge });
  }
  const values: Buffer[] = [];
  for (const block of await buildBlocks(entries, 0)) {
    const value = encodeFrame(MAGIC, { header: { historical }, body: encodeBlocks([block]) }, FORMAT);
    if (value.length <= TARGET_MESSAGE_BYTES) {
      values.push(value);
      continue;
    }
    const part = entries.slice(block.header.first, blockEnd(block));
    const halves = [part.slice(0, part.length / 2), part.slice(part.length / 2)].filter(({ length }) => length > 0);
    for (const half of halves) values.push(...(await encodeEvents(half, options)));
  }
  return values;
}

export function isPacked(value: Buffer): boolean {
  return value.toString('latin1', 0, MAGIC.length) === MAGIC;
}

/** Never throws: a message that cannot be read gives the reason. */
export function decodeEvents(value: Buffer): Decoded<EventsMessage> {
  if (!isPacked(value)) return decodeMessage(value, eventsMessageSchema);
  try {
    return unpack(value);
  } catch (error) {
    return { reason: reasonOf(error instanceof z.ZodError ? error : messageOf(error)) };
  }
}

function unpack(value: Buffer): Decoded<EventsMessage> {
  const frame = only(decodeFrames(MAGIC, value, (each) => each, FORMAT));
  const block = only(decodeBlocks(frame.body));
  const entries: JournalEntry[] = unpackEntries(block, { withLogged: true });
  let isAsItCame = entries.length >= MIN_ARCHIVED;
  for (const [at, entry] of entries.entries()) {
    if (entry.kind === 'events' && isSoundEntry(entry)) continue;
    const { data, error } = shardEntrySchema.safeParse(toWireEntry(entry));
    if (error) return { reason: reasonOf(error, ['entries', at]) };
    // The journal must hold what the shard takes, and the schema may have filled in or dropped a field.
    isAsItCame &&= isDeepStrictEqual(JSON.parse(JSON.stringify(data)), entry);
    entries[at] = data;
  }
  const packed = isAsItCame ? asPacked(block, entries) : undefined;
  return { body: { ...headerSchema.parse(frame.header), entries, packed } };
}

function only<Item extends object>([first, second]: Iterable<Item | Damage>): Item {
  if (first && 'damage' in first) throw new Error(first.damage);
  if (!first || second) throw new Error('expected one block');
  return first;
}
