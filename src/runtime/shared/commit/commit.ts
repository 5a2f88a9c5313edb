import type { StateChange, StateRow } from '../../../../model/state.js';
import { SECOND_MS } from '../../../../model/time.js';
import { type StateStore, tableOf } from '../../../adapters/state-store.js';
import type { JournalWriter } from '../../../archive/write/journal-writer.js';

const JOURNAL_ENTRIES = { table: 'journal', key: 'entries' };
const MAX_UNCOMMITTED = { entries: 100_000, ms: 10 * SECOND_MS };

/** Rows that a commit saves beside the engine's, with what may happen only once they are durable. */
export interface StagedChanges {
  changes: StateChange[];
  release?(): void;
}

export interface CommitRequest {
  journal: JournalWriter;
  state: StateStore;
  /** One stage of the engine. */
  engine: { takeChanges(): StateChange[]; rows(): Iterable<StateRow> };
  /** Gives what else must be saved with the engine's rows: source positions, totals, pending alerts. */
  prepare(): StagedChanges[];
  /** The Kafka position after the journal's last entry. */
  cursor?: string;
  /** Saves every row of the engine, because the store has none yet. */
  isFull?: boolean;
}

/**
 * The commit of both stages of a cluster. A crash repeats work, and never loses or doubles it, because of this order:
 *
 * 1. The journal is flushed. A block that no commit covers is dropped at the next start.
 * 2. One transaction saves the engine's changed rows, the input positions, the journal's length and the pending alerts.
 * 3. Only then are alerts and counts released, so nobody sees a result that a crash could undo.
 *
 * The engine must take no input until this resolves. If it rejects, the engine is ahead of the store: discard it.
 */
export async function commit({ journal, state, engine, prepare, cursor, isFull }: CommitRequest): Promise<void> {
  const entries = await journal.flush(cursor);
  const changes = engine.takeChanges();
  const staged = prepare();
  await state.commit({
    engine: isFull ? [...engine.rows()] : changes,
    daemon: [journalEndRow(entries), ...staged.flatMap((each) => each.changes)],
  });
  for (const each of staged) each.release?.();
  await journal.committed(changes);
}

export function journalEndRow(entries: number): StateChange {
  return { ...JOURNAL_ENTRIES, value: entries };
}

/** How many of the journal's entries the last commit covers. */
export function journalEntriesIn(saved: StateRow[]): number {
  return tableOf<number>(saved, JOURNAL_ENTRIES.table).get(JOURNAL_ENTRIES.key) ?? 0;
}

/** How many entries a journal had, and when. */
export interface JournalProgress {
  entries: number;
  at: number;
}

/** A backlog changes the same rows again and again, so committing it seldom costs far less than after each batch. */
export function isBacklogCommitDue(committed: JournalProgress, now: JournalProgress): boolean {
  return now.entries - committed.entries >= MAX_UNCOMMITTED.entries || now.at - committed.at >= MAX_UNCOMMITTED.ms;
}
