import type { Event } from '../../../model/event.js';
import type { JournalEntry } from '../../../model/journal.js';
import { type AttributedEvent, attributed } from '../../../model/records.js';
import { defaultSettings } from '../../../model/settings.js';
import type { StateRow } from '../../../model/state.js';
import { ControlState } from '../../engine/control/control-state.js';
import { LiveSettings } from '../../engine/state/live-settings.js';
import { StateTables } from '../../engine/state/tables.js';
import type { Block } from '../formats/block.js';
import type { JournalReader } from '../read/journal-reader.js';

/** The part of a shard's state that says who is who. */
function controlStateOf(rows?: StateRow[]): { tables: StateTables; config: LiveSettings; control: ControlState } {
  const tables = new StateTables('shard', rows);
  const config = new LiveSettings(tables, defaultSettings());
  return { tables, config, control: new ControlState(tables, () => config.settings) };
}

/**
 * Tells the run of archived events by the engine's rules, at a small part of the cost of a replay: it loads only the
 * control tables of a snapshot, and unpacks only the blocks that hold control records.
 */
export class RunAttribution {
  /** For the events from the entry with this number on. */
  static async from(reader: JournalReader, first: number): Promise<RunAttribution> {
    const earlier = reader.files.snapshots.filter(({ entry }) => entry <= first);
    const snapshot = await reader.newestState(earlier, new Set(controlStateOf().tables.names()));
    return new RunAttribution(reader, controlStateOf(snapshot?.rows), snapshot?.entry ?? 0);
  }

  private readonly blocks: AsyncGenerator<Block>;
  /** Control records and settings that are read but not yet taken, the last one first. */
  private pending: { number: number; entry: JournalEntry }[] = [];
  /** The last block that was read; null at the journal's end. */
  private last: Block['header'] | null | undefined;

  private constructor(
    private readonly reader: JournalReader,
    private readonly state: ReturnType<typeof controlStateOf>,
    private next: number,
  ) {
    this.blocks = reader.blocks(next);
  }

  /** Reads on until it is past a block, and past the time that the engine may have held its events back. */
  async readPast({ header }: Block): Promise<void> {
    const until = Math.max(...header.index.map(({ to }) => to)) + this.state.config.settings.claimWait;
    const isFarEnough = ({ first, index }: Block['header']): boolean =>
      first >= header.first && index.some(({ to }) => to > until);
    while (this.last === undefined || (this.last && !isFarEnough(this.last))) {
      const { value: block } = await this.blocks.next();
      this.last = block?.header ?? null;
      if (block) this.read(block);
      this.takeWhile((number) => number < header.first);
    }
  }

  /** Call this in the journal's order, with the number of the event's entry. */
  attribute<Item extends Event>(event: Item, entryNumber: number): Item & AttributedEvent {
    const { config, control } = this.state;
    if (this.pending.length > 0) {
      const until = event.time + config.settings.claimWait;
      this.takeWhile((number, entry) => number < entryNumber || entry.kind !== 'control' || entry.record.time <= until);
    }
    return control.hasFeed ? attributed(event, control.actorOf(event)) : event;
  }

  private read(block: Block): void {
    const { first, count, index } = block.header;
    const from = Math.max(first, this.next);
    this.next = first + count;
    if (index.length > 0 && index.every(({ store }) => store !== undefined)) return;
    const entries = this.reader.entriesOf(block, { from }).map((entry, at) => ({ number: from + at, entry }));
    const wanted = entries.filter(({ entry }) => entry.kind === 'control' || entry.kind === 'settings');
    this.pending = [...wanted.reverse(), ...this.pending];
  }

  private takeWhile(isDue: (number: number, entry: JournalEntry) => boolean): void {
    const { tables, config, control } = this.state;
    for (let head = this.pending.at(-1); head && isDue(head.number, head.entry); head = this.pending.at(-1)) {
      this.pending.pop();
      if (head.entry.kind === 'control') control.take(head.entry.record);
      else if (head.entry.kind === 'settings') config.replace(head.entry.settings);
    }
    // Restored tables track their changes, which are never saved here.
    tables.takeLazyChanges();
  }
}
