import { z } from 'zod';
import type { Event } from '../../../model/event.js';
import type { EventsEntry, JournalEntry } from '../../../model/journal.js';
import { type Cell, decodeTable, type EncodedTable, encodeTable, type TableLayout, tableSchema } from './columns.js';

/** For each shard, the number of its last entry that the correlate stage has a report of. Stored as `marks`. */
export const shardPositionsSchema = z.record(z.string(), z.int());
export type ShardPositions = z.output<typeof shardPositionsSchema>;

/** In the correlate stage's journal, `marks` lets a replay put the entry in order with the shards' reports. */
export type ArchivedEntry = JournalEntry & { marks?: ShardPositions };

const EVENT_LAYOUT = {
  time: ['rising', 'number'],
  store: ['repeated', 'string'],
  principal: ['repeated', 'string'],
  timeUnsure: ['repeated', 'boolean'],
  unverified: ['repeated', 'boolean'],
  credential: ['repeated', 'string'],
  temporary: ['repeated', 'boolean'],
  credentialTime: ['repeated', 'string'],
  session: ['repeated', 'string'],
  run: ['repeated', 'string'],
  runUnverified: ['repeated', 'boolean'],
  address: ['repeated', 'string'],
  op: ['repeated', 'string'],
  path: ['plain', 'string'],
  to: ['plain', 'string'],
  outcome: ['repeated', 'string'],
  bytes: ['plain', 'number'],
  pullThrough: ['repeated', 'boolean'],
  space: ['repeated', 'string'],
  agent: ['repeated', 'string'],
  referer: ['repeated', 'string'],
  text: ['plain', 'string'],
  sharedId: ['plain', 'string'],
  source: ['repeated', 'string'],
  line: ['rising', 'number'],
} as const satisfies TableLayout & Record<keyof Event, unknown>;

/** One row for each entry of kind `events`. `loggedChars` is the length of its original log line. */
const RECORD_LAYOUT = {
  events: ['plain', 'number'],
  latenessMs: ['repeated', 'number'],
  stream: ['repeated', 'string'],
  offset: ['rising', 'number'],
  delivery: ['plain', 'string'],
  loggedChars: ['plain', 'number'],
} as const satisfies TableLayout & Record<Exclude<keyof EventsEntry, 'kind' | 'origin' | 'logged'>, unknown>;

type RecordRow = Record<keyof typeof RECORD_LAYOUT, Cell>;

const bodySchema = z.object({
  records: tableSchema,
  events: tableSchema,
  /** The entries of other kinds, unchanged, each with its index in the block. */
  others: z.array(z.tuple([z.int(), z.looseObject({ kind: z.string().refine((kind) => kind !== 'events') })])),
});

function rowOf({ events, latenessMs, origin, logged }: EventsEntry): RecordRow {
  const { stream, offset, delivery } = (origin ?? {}) as Partial<RecordRow>;
  return { events: events.length, latenessMs, stream, offset, delivery, loggedChars: logged?.length };
}

/** Stores events by column, which is faster than objects. The log lines are kept apart, as a replay needs none. */
export function encodeEntries(entries: readonly ArchivedEntry[]): { json: string; logged: string } {
  const records: RecordRow[] = [];
  const events: Event[] = [];
  const lines: string[] = [];
  const others: [number, ArchivedEntry][] = [];
  for (const entry of entries) {
    if (entry.kind !== 'events') {
      others.push([records.length + others.length, entry]);
      continue;
    }
    records.push(rowOf(entry));
    for (const event of entry.events) events.push(event);
    if (entry.logged !== undefined) lines.push(entry.logged);
  }
  const body = { records: encodeTable(records, RECORD_LAYOUT), events: encodeTable(events, EVENT_LAYOUT), others };
  return { json: JSON.stringify(body), logged: lines.join('\n') };
}

function decodeEvents(table: EncodedTable): Event[] {
  const at = decodeTable<Event>(table, EVENT_LAYOUT);
  const events: Event[] = [];
  for (let row = 0; row < table.rows; row++) {
    // One literal instead of a loop, so that V8 gives every event the same shape.
    const event = {
      time: at.time[row],
      timeUnsure: at.timeUnsure[row],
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
  const at = decodeTable<RecordRow>(body.records, RECORD_LAYOUT);
  const others = new Map(body.others as unknown as [number, ArchivedEntry][]);
  const entries: ArchivedEntry[] = [];
  for (let row = 0, event = 0, char = 0; entries.length < body.records.rows + others.size; ) {
    const other = others.get(entries.length);
    if (other) {
      entries.push(other);
      continue;
    }
    const [count, chars] = [at.events[row] as number, at.loggedChars[row] as number | undefined];
    const [stream, delivery] = [at.stream[row] as string | undefined, at.delivery[row] as string | undefined];
    if (!(count >= 0 && event + count <= events.length)) throw new Error('an entry has no events');
    const own = stream === undefined ? undefined : { stream, offset: at.offset[row] as number };
    entries.push({
      kind: 'events',
      events: events.slice(event, event + count),
      latenessMs: at.latenessMs[row] as number,
      origin: delivery === undefined ? own : { delivery },
      logged: chars === undefined ? undefined : logged?.slice(char, char + chars),
    });
    row++;
    event += count;
    if (chars !== undefined) char += chars + 1;
  }
  return entries;
}
