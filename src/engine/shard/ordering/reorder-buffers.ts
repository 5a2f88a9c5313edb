import { keyOf, type Table, type Tables } from '../../../../model/state.js';
import {
  type BufferedItem,
  type BufferHost,
  type BufferState,
  type Dated,
  isBefore,
  newBufferState,
  ReorderBuffer,
} from './reorder-buffer.js';

const MAX_STORES = 1000;
/** Stores beyond `MAX_STORES` share this buffer. Their events are still used, though less well ordered. */
const OVERFLOW = '\0overflow';

/** The items that a buffer took between two saves and still held at the second. */
interface SavedBatch<Item> {
  store: string;
  key: string;
  last: BufferedItem<Item>;
  held: BufferedItem<Item>[];
}

/** One reorder buffer for each store. Buffered items are saved in batches, so that each is written at most once. */
export class ReorderBuffers<Item extends Dated> {
  private readonly buffers = new Map<string, ReorderBuffer<Item>>();
  private readonly states: Table<BufferState<Item>>;
  private readonly batches: Table<SavedBatch<Item>>;
  /** For each buffer used since the last save, the serial at that save. */
  private readonly unsaved = new Map<ReorderBuffer<Item>, number>();
  /** The one of those that was used last. Each event asks for its buffer several times. */
  private latest: ReorderBuffer<Item> | undefined;

  constructor(
    tables: Tables,
    private readonly host: BufferHost<Item>,
  ) {
    this.states = tables.open('clocks', MAX_STORES + 1);
    this.batches = tables.open('held', Number.POSITIVE_INFINITY);
    for (const state of this.states.values()) this.buffers.set(state.store, new ReorderBuffer(state, host));
    for (const { store, held } of this.batches.values()) this.buffers.get(store)?.restore(held);
  }

  /** The store's buffer. It is marked as changed, so that the next `save` writes it. */
  of(store: string): ReorderBuffer<Item> {
    if (store === this.latest?.state.store) return this.latest;
    const name = this.buffers.has(store) || this.buffers.size < MAX_STORES ? store : OVERFLOW;
    let buffer = this.buffers.get(name);
    if (!buffer) {
      buffer = new ReorderBuffer(newBufferState<Item>(name), this.host);
      this.buffers.set(name, buffer);
    }
    if (!this.unsaved.has(buffer)) this.unsaved.set(buffer, buffer.state.serial);
    this.latest = buffer;
    return buffer;
  }

  stores(): string[] {
    return [...this.buffers.keys()].sort();
  }

  now(store: string): number | undefined {
    const state = this.buffers.get(store)?.state;
    return state?.now ?? state?.leap;
  }

  save(): void {
    for (const [{ state, held: all }, savedSerial] of this.unsaved) {
      this.states.set(state.store, state);
      const held = all.filter(({ serial }) => serial > savedSerial);
      if (held.length === 0) continue;
      const key = keyOf(savedSerial, state.store);
      const last = held.reduce((latest, each) => (isBefore(latest, each) ? each : latest));
      this.batches.set(key, { store: state.store, key, last, held });
    }
    this.unsaved.clear();
    this.latest = undefined;
    for (const { store, key, last } of this.batches.values()) {
      if (this.buffers.get(store)?.stillHolds(last) === false) this.batches.delete(key);
    }
  }
}
