import type { z } from 'zod';
import { escapeControls } from '../../../../model/escape.js';
import { MAX_MESSAGE_BYTES } from '../../../adapters/kafka/client.js';

const MESSAGE_FORMAT = 1;
/** Well under a broker's default message limit, so that a topic created by hand works too. */
export const TARGET_MESSAGE_BYTES = 2 ** 19;
const MAX_REASON_CHARS = 300;

export type Decoded<Body> = { body: Body } | { reason: string };

export function encodeMessage(body: object): Buffer {
  return Buffer.from(JSON.stringify({ format: MESSAGE_FORMAT, ...body }));
}

/** Never throws: a message that cannot be read gives the reason. */
export function decodeMessage<Body>(value: Buffer, schema: z.ZodType<Body>): Decoded<Body> {
  let json: { format?: unknown } | null;
  try {
    json = JSON.parse(value.toString());
  } catch {
    return { reason: 'it is not JSON' };
  }
  if (typeof json?.format !== 'number') return { reason: 'it has no format version' };
  if (json.format !== MESSAGE_FORMAT) {
    return { reason: `it has format ${json.format}, and this spoor reads ${MESSAGE_FORMAT}; upgrade workers first` };
  }
  const { data, error } = schema.safeParse(json);
  return error ? { reason: reasonOf(error) } : { body: data };
}

/** Short and inert. `within` is the place in the message of the value that a schema refused. */
export function reasonOf(fault: z.ZodError | string, within: PropertyKey[] = []): string {
  if (typeof fault === 'string') return escapeControls(fault.slice(0, MAX_REASON_CHARS));
  const [issue] = fault.issues;
  return reasonOf(`${[...within, ...(issue?.path ?? [])].join('.')}: ${issue?.message}`);
}

interface ChunkOptions<Item> {
  /** `from` is the index of the first of these items in the whole list. */
  bodyOf(items: Item[], from: number): object;
  /** Called for an item that alone exceeds Kafka's limit, and is left out. */
  onTooLarge(item: Item): void;
  /** About as many as fit in a message. A longer list is split without being encoded whole first. */
  maxItems?: number;
}

/** Encodes a list as one message, or as several if it is long. The same list is always split in the same places. */
export function encodeInChunks<Item>(items: Item[], options: ChunkOptions<Item>, from = 0): Buffer[] {
  const inPartsOf = (size: number): Buffer[] => {
    const values: Buffer[] = [];
    for (let at = 0; at < items.length; at += size)
      values.push(...encodeInChunks(items.slice(at, at + size), options, from + at));
    return values;
  };
  const { maxItems = items.length } = options;
  if (items.length > maxItems) return inPartsOf(maxItems);
  const value = encodeMessage(options.bodyOf(items, from));
  if (value.length <= (items.length > 1 ? TARGET_MESSAGE_BYTES : MAX_MESSAGE_BYTES)) return [value];
  if (items.length > 1)
    return inPartsOf(Math.ceil(items.length / (1 + Math.ceil(value.length / TARGET_MESSAGE_BYTES))));
  items.forEach(options.onTooLarge);
  return [];
}
