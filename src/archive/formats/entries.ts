import { z } from 'zod';
import type { Event } from '../../../model/event.js';
import type { EventsEntry, JournalEntry } from '../../../model/journal.js';
import { decodeTable, type EncodedTable, encodeTable, type TableLayout, tableSchema } from './columns.js';

/** For each shard, the number of its last entry that the correlate stage has a report of. Stored as `marks`. */
export const shardPositionsSchema = z.record(z.string(), z.int());
export type ShardPositions = z.output<typeof shardPositionsSchema>;

/** In the correlate stage's journal, `marks` lets a replay put the entry in order with the shards' reports. */
export type ArchivedEntry = JournalEntry & { marks?: ShardPositions };

const EVENT_LAYOUT = {
  time: ['rising', 'number', (event) => event.time],
  store: ['repeated', 'string', (event) => event.store],
  principal: ['repeated', 'string', (event) => event.principal],
  timeUnsure: ['repeated', 'boolean', (event) => event.timeUnsure],
  unverified: ['repeated', 'boolean', (event) => event.unverified],
  credential: ['repeated', 'string', (event) => event.credential],
  temporary: ['repeated', 'boolean', (event) => event.temporary],
  credentialTime: ['repeated', 'string', (event) => event.credentialTime],
  session: ['repeated', 'string', (event) => event.session],
  run: ['repeated', 'string', (event) => event.run],
  runUnverified: ['repeated', 'boolean', (event) => event.runUnverified],
  address: ['repeated', 'string', (event) => event.address],
  op: ['repeated', 'string', (event) => event.op],
  path: ['plain', 'string', (event) => event.path],
  to: ['plain', 'string', (event) => event.to],
  outcome: ['repeated', 'string', (event) => event.outcome],
  bytes: ['plain', 'number', (event) => event.bytes],
  pullThrough: ['repeated', 'boolean', (event) => event.pullThrough],
  space: ['repeated', 'string', (event) => event.space],
  agent: ['repeated', 'string', (event) => event.agent],
  referer: ['repeated', 'string', (event) => event.referer],
  text: ['plain', 'string', (event) => event.text],
  sharedId: ['plain', 'string', (event) => event.sharedId],
  source: ['repeated', 'string', (event) => event.source],
  line: ['rising', 'number', (event) => event.line],
} as const satisfies TableLayout<Event, keyof Event>;

/** An entry of kind `events`, with what is left of its logged line. */
interface RecordRow {
  entry: EventsEntry;
  remainder: string | undefined;
  /** Where in the line its first event's path was cut out, if it was. */
  pathAt: number | undefined;
}

type RecordColumn =
  Exclude<keyof EventsEntry, 'kind' | 'origin' | 'logged'> | keyof OriginFields | 'loggedChars' | 'pathAt';
type OriginFields = { stream?: string; offset?: number; delivery?: string };

const originOf = ({ entry }: RecordRow): OriginFields | undefined => entry.origin;

const RECORD_LAYOUT = {
  events: ['plain', 'number', ({ entry }) => entry.events.length],
  latenessMs: ['repeated', 'number', ({ entry }) => entry.latenessMs],
  stream: ['repeated', 'string', (row) => originOf(row)?.stream],
  offset: ['rising', 'number', (row) => originOf(row)?.offset],
  delivery: ['plain', 'string', (row) => originOf(row)?.delivery],
  loggedChars: ['plain', 'number', ({ remainder }) => remainder?.length],
  pathAt: ['plain', 'number', ({ pathAt }) => pathAt],
} as const satisfies TableLayout<RecordRow, RecordColumn>;

/** V8 finds a text of up to this length in linear time. */
const MAX_CUT_CHARS = 250;

const bodySchema = z.object({
  records: tableSchema,
  events: tableSchema,
  /** The entries of other kinds, unchanged, each with its index in the block. */
  others: z.array(z.tuple([z.int(), z.looseObject({ kind: z.string().refine((kind) => kind !== 'events') })])),
});

/** The path is most of what a line has that its neighbours lack. The rest compresses to a few bytes. */
function rowOf(entry: EventsEntry): RecordRow {
  const { logged } = entry;
  const path = entry.events[0]?.path;
  if (logged !== undefined && path?.startsWith('/') && path.length <= MAX_CUT_CHARS) {
    const pathAt = logged.indexOf(path);
    if (pathAt >= 0) return { entry, remainder: logged.slice(0, pathAt) + logged.slice(pathAt + path.length), pathAt };
  }
  return { entry, remainder: logged, pathAt: undefined };
}

function lineOf(
  remainder: string | undefined,
  pathAt: number | undefined,
  first: Event | undefined,
): string | undefined {
  if (remainder === undefined || pathAt === undefined) return remainder;
  if (!first) throw new Error('a line has no path');
  return remainder.slice(0, pathAt) + first.path + remainder.slice(pathAt);
}

/**
 * Stores events by column, which is faster than objects. `json` alone gives every event, whatever a later parser would
 * make of its line. `logged` has what else the lines hold, and is kept apart because a replay does not need it.
 */
export function encodeEntries(entries: readonly ArchivedEntry[]): { json: string; logged: string } {
  const records: RecordRow[] = [];
  const events: Event[] = [];
  const remainders: string[] = [];
  const others: [number, ArchivedEntry][] = [];
  for (const entry of entries) {
    if (entry.kind !== 'events') {
      others.push([records.length + others.length, entry]);
      continue;
    }
    const row = rowOf(entry);
    records.push(row);
    for (const event of entry.events) events.push(event);
    if (row.remainder !== undefined) remainders.push(row.remainder);
  }
  const body = { records: encodeTable(records, RECORD_LAYOUT), events: encodeTable(events, EVENT_LAYOUT), others };
  return { json: JSON.stringify(body), logged: remainders.join('\n') };
}

function decodeEvents(table: EncodedTable): Event[] {
  const at = decodeTable(table, EVENT_LAYOUT);
  const events: Event[] = [];
  for (let row = 0; row < table.rows; row++) {
    // One literal instead of a loop, so that V8 gives every event the shape that `EventBuilder` gives it.
    const event = {
      time: at.time[row],
      store: at.store[row],
      principal: at.principal[row],
      unverified: at.unverified[row],
      credential: at.credential[row],
      temporary: at.temporary[row],
      credentialTime: at.credentialTime[row],
      session: at.session[row],
      run: at.run[row],
      runUnverified: at.runUnverified[row],
      address: at.address[row],
      op: at.op[row],
      path: at.path[row],
      to: at.to[row],
      outcome: at.outcome[row],
      bytes: at.bytes[row],
      pullThrough: at.pullThrough[row],
      space: at.space[row],
      agent: at.agent[row],
      referer: at.referer[row],
      text: at.text[row],
      sharedId: at.sharedId[row],
      source: at.source[row],
      line: at.line[row],
      timeUnsure: at.timeUnsure[row],
    } satisfies Record<keyof Event, unknown>;
    if (event.time === undefined || event.store === undefined || event.path === undefined || !event.op) {
      throw new Error('an event is incomplete');
    }
    events.push(event as Event);
  }
  return events;
}

/** Throws on anything that `encodeEntries` would not have written. */
export function decodeEntries(json: string, logged?: string): ArchivedEntry[] {
  const body = bodySchema.parse(JSON.parse(json));
  const events = decodeEvents(body.events);
  const at = decodeTable(body.records, RECORD_LAYOUT);
  const others = new Map(body.others as unknown as [number, ArchivedEntry][]);
  const entries: ArchivedEntry[] = [];
  for (let row = 0, event = 0, char = 0; entries.length < body.records.rows + others.size; ) {
    const other = others.get(entries.length);
    if (other) {
      entries.push(other);
      continue;
    }
    const [count, chars] = [at.events[row] as number, at.loggedChars[row]];
    const [stream, delivery] = [at.stream[row], at.delivery[row]];
    if (!(count >= 0 && event + count <= events.length)) throw new Error('an entry has no events');
    const own = stream === undefined ? undefined : { stream, offset: at.offset[row] as number };
    const remainder = chars === undefined ? undefined : logged?.slice(char, char + chars);
    entries.push({
      kind: 'events',
      events: events.slice(event, event + count),
      latenessMs: at.latenessMs[row] as number,
      origin: delivery === undefined ? own : { delivery },
      logged: lineOf(remainder, at.pathAt[row], events[event]),
    });
    row++;
    event += count;
    if (chars !== undefined) char += chars + 1;
  }
  return entries;
}
