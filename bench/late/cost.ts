import type { JournalEntry } from '../../model/journal.js';
import type { Settings } from '../../model/settings.js';
import { Engine } from '../../src/engine/engine.js';

const ENTRIES_PER_COMMIT = 1000;

export interface Cost {
  cpuMs: number;
  /** The heap that the engine holds at the end, without the events that it shares with the journal. */
  heapBytes: number;
  stateBytes: number;
}

function heapUsed(): number {
  globalThis.gc?.();
  return process.memoryUsage().heapUsed;
}

/** What it costs the engine to take a journal, and to serialise its changes as the daemon does for each commit. */
export function costOf(journal: readonly JournalEntry[], settings: Settings): Cost {
  const [heapBefore, cpuBefore] = [heapUsed(), process.cpuUsage()];
  const engine = new Engine(settings, []);
  for (const [index, entry] of journal.entries()) {
    engine.take(entry);
    if (index % ENTRIES_PER_COMMIT === 0) JSON.stringify(engine.takeChanges());
  }
  const { user, system } = process.cpuUsage(cpuBefore);
  const heapBytes = heapUsed() - heapBefore;
  const stateBytes = [...engine.rows()].reduce((sum, row) => sum + JSON.stringify(row).length, 0);
  return { cpuMs: (user + system) / 1000, heapBytes, stateBytes };
}
