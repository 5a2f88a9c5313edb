import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { StateChange, StateRow } from '../../../model/state.js';
import { DiskBlobStore } from '../../adapters/blob-stores/disk.js';
import { DATA_FILES, dataPaths, formatOf } from '../../adapters/lmdb/data-folder.js';
import { damagedFileError, peekRow } from '../../adapters/lmdb/lmdb-state-store.js';
import { tableOf } from '../../adapters/state-store.js';
import { type Block, blockEnd, decodeBlocks, encodeBlocks } from '../formats/block.js';
import { parseListing } from '../formats/file-names.js';
import { ENGINE_JOURNAL } from '../formats/journal-names.js';
import { decodeSnapshot } from '../formats/snapshot.js';
import { JournalReader, type SnapshotState } from '../read/journal-reader.js';
import type { JournalCopy } from './journal-writer.js';
import type { EncodedSnapshot } from './snapshot-series.js';

/** The names of the files that the last snapshot is loaded from, oldest first. */
export const SNAPSHOT_CHAIN = { table: 'recovery', key: 'snapshots' };
/** The blocks after that snapshot, as base64, by the number of their first entry. */
const TAIL_TABLE = 'recovery-tail';

/**
 * The embedded daemon's own copy of its last snapshot and of the journal after it. These are the archive's bytes, so
 * nothing is serialised twice. They are kept apart from it, so that no fault of the archive can cost the state.
 *
 * The tail is in the state store, and a snapshot counts only once a row there names it. So a commit moves both at once.
 */
export class RecoveryLog implements JournalCopy {
  private readonly files: DiskBlobStore;
  private chain: string[];
  private tailKeys: string[];
  private changes: StateChange[] = [];
  private isChainNew = false;

  /** `saved` is the state store's `engine` section, in which `takeChanges` must be committed. */
  constructor(
    private readonly dataDir: string,
    saved: StateRow[],
  ) {
    this.files = new DiskBlobStore(dataDir);
    this.chain = tableOf<string[]>(saved, SNAPSHOT_CHAIN.table).get(SNAPSHOT_CHAIN.key) ?? [];
    this.tailKeys = [...tableOf(saved, TAIL_TABLE).keys()];
  }

  get hasSnapshot(): boolean {
    return this.chain.length > 0;
  }

  /** Whether the next commit is the first to name a snapshot. */
  get hasNewSnapshot(): boolean {
    return this.isChainNew;
  }

  /** How many times blocks were added since the last snapshot. */
  get tailLength(): number {
    return this.tailKeys.length;
  }

  /** Undefined if none was ever saved. Throws a UserError if it cannot be loaded whole. */
  async loadSnapshot(): Promise<SnapshotState | undefined> {
    const state = this.hasSnapshot ? await this.loadChain() : undefined;
    // Even with no snapshot: on a full disk, each start that fails at its first commit leaves one.
    await this.removeOtherSnapshots();
    return state;
  }

  /** The saved blocks from entry `from` to `end`. Throws a UserError unless all are there. */
  *tail(saved: StateRow[], from: number, end: number): Generator<Block> {
    const rows = tableOf<string>(saved, TAIL_TABLE);
    for (let next = from; next < end; ) {
      const blocks = [...decodeBlocks(Buffer.from(rows.get(`${next}`) ?? '', 'base64'))];
      for (const block of blocks.length > 0 ? blocks : [{ damage: `entry ${next} is missing` }]) {
        if ('damage' in block) throw damagedFileError(dataPaths(this.dataDir).state, `in its journal, ${block.damage}`);
        next = blockEnd(block);
        yield block;
      }
    }
  }

  keepBlocks(first: number, blocks: readonly Block[]): void {
    const key = `${first}`;
    this.tailKeys.push(key);
    this.changes.push({ table: TAIL_TABLE, key, value: encodeBlocks(blocks).toString('base64') });
  }

  async keepSnapshot({ name, step, bytes }: EncodedSnapshot): Promise<void> {
    await this.files.put(DATA_FILES.snapshots, name, bytes);
    this.chain = [...this.chain.slice(0, step), name];
    this.isChainNew = true;
    const deletions = this.tailKeys.splice(0).map((key) => ({ table: TAIL_TABLE, key }));
    this.changes = [...deletions, { ...SNAPSHOT_CHAIN, value: this.chain }];
  }

  takeChanges(): StateChange[] {
    return this.changes.splice(0);
  }

  /** Call it once the changes are durable. */
  async committed(): Promise<void> {
    if (this.isChainNew) await this.removeOtherSnapshots();
    this.isChainNew = false;
  }

  private async loadChain(): Promise<SnapshotState> {
    const reader = await JournalReader.open(this.files, DATA_FILES.snapshots, () => {});
    const state = await reader.newestState(reader.files.snapshots.filter(({ name }) => name === this.chain.at(-1)));
    if (state) return state;
    for (const name of this.chain) {
      const bytes = await this.files.read(DATA_FILES.snapshots, name);
      if (!bytes || !isWholeSnapshot(bytes)) throw damagedSnapshotError(this.dataDir, name);
    }
    throw damagedSnapshotError(this.dataDir, 'one of its files');
  }

  private async removeOtherSnapshots(): Promise<void> {
    const { snapshots } = parseListing(await this.files.list(DATA_FILES.snapshots));
    const others = snapshots.map(({ name }) => name).filter((name) => !this.chain.includes(name));
    await this.files.remove(DATA_FILES.snapshots, others);
  }
}

/** Throws a UserError if a snapshot's file is missing or damaged. It is safe beside a running daemon. */
export async function checkSnapshotFiles(dataDir: string): Promise<void> {
  const { marker, journal, snapshots } = dataPaths(dataDir);
  // A daemon writes its own snapshot before it writes to the archive.
  const mustExist = existsSync(join(journal, ENGINE_JOURNAL)) && (await formatOf(marker)) > 1;
  if (mustExist && !existsSync(snapshots)) throw damagedFileError(snapshots, 'it is missing');
  const files = new DiskBlobStore(dataDir);
  const chain = await savedChain(dataDir);
  const names = parseListing(await files.list(DATA_FILES.snapshots)).snapshots.map(({ name }) => name);
  const missing = chain.find((name) => !names.includes(name));
  // A running daemon may have moved on to a new series meanwhile.
  if (missing && (await savedChain(dataDir)).includes(missing)) throw damagedSnapshotError(dataDir, missing);
  for (const name of names) {
    const bytes = await files.read(DATA_FILES.snapshots, name);
    if (bytes && !isWholeSnapshot(bytes)) throw damagedSnapshotError(dataDir, name);
  }
}

async function savedChain(dataDir: string): Promise<string[]> {
  const { marker, state } = dataPaths(dataDir);
  const chain = existsSync(marker) ? await peekRow(state, 'engine', SNAPSHOT_CHAIN) : undefined;
  return (chain as string[] | undefined) ?? [];
}

export function isWholeSnapshot(bytes: Buffer): boolean {
  try {
    decodeSnapshot(bytes);
    return true;
  } catch {
    return false;
  }
}

export function damagedSnapshotError(dataDir: string, file: string): Error {
  return damagedFileError(dataPaths(dataDir).snapshots, `${file} is missing or changed`);
}
