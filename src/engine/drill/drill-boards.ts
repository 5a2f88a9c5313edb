import { boardOf, type DrillSighting, type DrillStep } from '../../../model/drill.js';
import type { Event } from '../../../model/event.js';
import { asEntry } from '../../../model/path.js';
import type { Table, Tables } from '../../../model/state.js';
import { type Registration, registrationIdIn } from '../../../model/synthetic.js';
import { isSynthetic, type SyntheticEvent } from '../shard/synthetic-requests.js';
import { DRILLS_TABLE, keepDrill } from './drill-table.js';

/** An event of a drill's board, with the number of the step that it is. */
export interface BoardEvent {
  step: number;
  actor: number;
  event: Event;
}

export interface BoardRow {
  id: string;
  folder: string;
  page: boolean;
  first?: Pick<DrillSighting, 'first' | 'hasClient'>;
  steps: DrillSighting['steps'];
  /** The events whose turn has come. Null once the board was judged. */
  due: BoardEvent[] | null;
}

const isEventOf = (step: DrillStep, { op, path }: Event): boolean =>
  step.op === op && asEntry(step.path) === asEntry(path);

/** Joins what each shard saw of one drill. The board is in one space, and so in one of the rows. */
export function sightingOf(rows: readonly BoardRow[]): DrillSighting | undefined {
  const [row] = rows.filter(({ first }) => first).sort((a, b) => b.steps.write - a.steps.write);
  return row?.first && { ...row.first, steps: row.steps };
}

/** Notes what the log has shown of each drill, and gathers its board's events until the board is whole. */
export class DrillBoards {
  private readonly rows: Table<BoardRow>;

  constructor(
    tables: Tables,
    /** In a cluster an event may reach several shards, of which one is its home. */
    private readonly isHome: (event: Event) => boolean,
  ) {
    this.rows = tables.open(DRILLS_TABLE, Number.POSITIVE_INFINITY);
  }

  register({ id, purpose, drill }: Registration): void {
    if (purpose === 'drill' && drill)
      keepDrill(this.rows, { id, ...drill, steps: { list: 0, read: 0, write: 0 }, due: [] });
  }

  sighting(id: string): DrillSighting | undefined {
    const row = this.rows.get(id);
    return row && sightingOf([row]);
  }

  /** Takes each event as it is parsed. One that has a drill's id and is not ours shows that the paths differ. */
  noteParsed(event: Event | SyntheticEvent): void {
    if (this.rows.size === 0) return;
    const named = registrationIdIn(event.path);
    const id = isSynthetic(event) ? event.registration.id : named;
    const row = id === undefined ? undefined : this.rows.get(id);
    if (!row || !this.isHome(event)) return;
    const { store, op, path, outcome, address, principal } = event;
    const step = isSynthetic(event) ? boardOf(row.folder, row.id).find((each) => isEventOf(each, event)) : undefined;
    // The first write is refused if the folder has yet to be made, so a later one that works takes its place.
    const isRetry = isSynthetic(event) && row.first?.first.outcome !== 'ok' && op === 'write' && outcome === 'ok';
    if (named === row.id && (!row.first || isRetry))
      row.first = { first: { store, op, path, outcome }, hasClient: (address ?? principal) !== undefined };
    else if (!step) return;
    if (step) row.steps[step.op]++;
    this.rows.set(row.id, row);
  }

  /** Takes one of spoor's own events whose turn has come. Returns the board once it has every write. */
  takeDue({ registration, ...event }: SyntheticEvent): { page: boolean; events: BoardEvent[] } | undefined {
    const row = this.rows.get(registration.id);
    const events = row?.due;
    if (!row || !events || !this.isHome(event)) return undefined;
    const board = boardOf(row.folder, row.id);
    const isTaken = (index: number): boolean => events.some(({ step }) => step === index);
    const step = board.findIndex((each, index) => !isTaken(index) && isEventOf(each, event));
    const actor = board[step]?.actor;
    if (actor === undefined) return undefined;
    events.push({ step, actor, event });
    const isWhole = board.every(({ op }, index) => op !== 'write' || isTaken(index));
    this.rows.set(row.id, { ...row, due: isWhole ? null : events });
    return isWhole ? { page: row.page, events } : undefined;
  }
}
