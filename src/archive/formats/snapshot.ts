import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { z } from 'zod';
import type { StateChange } from '../../../model/state.js';
import { shardPositionsSchema } from './entries.js';
import { compress, decodeFrames, decompressAhead, encodeFrame } from './frame.js';

const MAGIC = 'SPSN';
/** JSON.stringify writes no newline, so the rows can be split apart without parsing them. */
const ROW_SEPARATOR = ',\n';
const FIRST_STRING = /^\["([^"\\]*(?:\\.[^"\\]*)*)"/;
/** A frame's texts then die young and fit the processor's cache, which saves a third of the time. */
const CHARS_PER_FRAME = 2 ** 16;
/** For shorter rows, parsing is faster than finding the key in the text. */
const LONG_ROW_CHARS = 400;

const headerSchema = z.object({
  /** The snapshot holds the state just before the entry with this number. */
  entry: z.int().min(0),
  cursor: z.string().optional(),
  marks: shardPositionsSchema.optional(),
  /** How many frames of rows follow, so that a file cut short between two is noticed. */
  frames: z.int().min(0),
});
export type SnapshotHeader = z.output<typeof headerSchema>;

const rowsHeaderSchema = z.object({ table: z.string() });

/** A deleted row has no value. */
type SnapshotRow = [key: string, value?: unknown];

/** For each table, the keys of the rows to leave out. */
type SkippedKeys = ReadonlyMap<string, ReadonlySet<string>>;

function* frameBodies(changes: Iterable<StateChange>): Generator<{ table: string; json: string }> {
  let [table, chars] = ['', 0];
  const lines: string[] = [];
  for (const change of changes) {
    if (lines.length > 0 && (change.table !== table || chars >= CHARS_PER_FRAME)) {
      yield { table, json: `[${lines.splice(0).join(ROW_SEPARATOR)}]` };
      chars = 0;
    }
    const line = JSON.stringify(change.value === undefined ? [change.key] : [change.key, change.value]);
    lines.push(line);
    table = change.table;
    chars += line.length;
  }
  if (lines.length > 0) yield { table, json: `[${lines.join(ROW_SEPARATOR)}]` };
}

/** The rows must not change until this resolves. Group them by table, as each change of table starts a frame. */
export async function encodeSnapshot(
  header: Omit<SnapshotHeader, 'frames'>,
  changes: Iterable<StateChange>,
): Promise<Buffer> {
  const frames: Buffer[] = [];
  for (const { table, json } of frameBodies(changes)) {
    frames.push(encodeFrame(MAGIC, { header: { table }, body: compress(json) }));
    await yieldToEventLoop();
  }
  const first = encodeFrame(MAGIC, { header: { ...header, frames: frames.length }, body: Buffer.alloc(0) });
  return Buffer.concat([first, ...frames]);
}

/** Drops unwanted rows before parsing. Parsing dominates a load, and a busy row is repeated in every step. */
function dropRows(json: string, unwanted: ReadonlySet<string>): string {
  if (json.indexOf(ROW_SEPARATOR) < LONG_ROW_CHARS) return json;
  const lines = json.slice(1, -1).split(ROW_SEPARATOR);
  const isWanted = (line: string): boolean => {
    const key = FIRST_STRING.exec(line)?.[1] ?? '';
    return !unwanted.has(key.includes('\\') ? JSON.parse(`"${key}"`) : key);
  };
  return `[${lines.filter(isWanted).join()}]`;
}

function parseRows(header: unknown, json: string, unwantedIn?: SkippedKeys): { table: string; rows: SnapshotRow[] } {
  const { table } = rowsHeaderSchema.parse(header);
  const unwanted = unwantedIn?.get(table);
  const rows: unknown = JSON.parse(unwanted?.size ? dropRows(json, unwanted) : json);
  const isRow = (row: unknown): row is SnapshotRow => Array.isArray(row) && typeof row[0] === 'string';
  if (!Array.isArray(rows) || !rows.every(isRow)) throw new Error('its rows are not what spoor writes');
  return { table, rows: unwanted ? rows.filter(([key]) => !unwanted.has(key)) : rows };
}

/** Throws unless the whole file is intact, because a part of a state is of no use. */
export function decodeSnapshot(bytes: Buffer): {
  header: SnapshotHeader;
  /** With `tables`, the rows of all others are not even unpacked. */
  portions(
    unwanted?: SkippedKeys,
    tables?: ReadonlySet<string>,
  ): AsyncGenerator<{ table: string; rows: SnapshotRow[] }>;
} {
  const [first, ...rest] = Array.from(
    decodeFrames(MAGIC, bytes, (frame) => frame),
    (frame) => {
      if ('damage' in frame) throw new Error(frame.damage);
      return frame;
    },
  );
  const { data: header } = headerSchema.safeParse(first?.header);
  if (header?.frames !== rest.length) throw new Error('it is incomplete');
  return {
    header,
    async *portions(unwanted, tables) {
      const frames = rest.filter((frame) => tables?.has(rowsHeaderSchema.parse(frame.header).table) ?? true);
      let next: Promise<Buffer> | undefined;
      for (const [index, { header, body }] of frames.entries()) {
        const json = await (next ?? decompressAhead(body));
        const following = frames[index + 1];
        next = following && decompressAhead(following.body);
        yield parseRows(header, json.toString(), unwanted);
      }
    },
  };
}
