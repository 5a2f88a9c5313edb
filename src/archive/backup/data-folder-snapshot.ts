import { closeSync, existsSync, openSync, readdirSync, readFile } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual, promisify } from 'node:util';
import type { Transaction } from 'lmdb';
import { UserError } from '../../../model/errors.js';
import type { StateRow } from '../../../model/state.js';
import { DATA_FILES, dataPaths } from '../../adapters/lmdb/data-folder.js';
import { openRows, type RowDatabase, sectionOf, tryReadTransaction } from '../../adapters/lmdb/lmdb-rows.js';
import { decodeCheckedRow } from '../../adapters/lmdb/lmdb-state-store.js';

const MAX_ATTEMPTS = 2000;

/**
 * A consistent view of a data folder, as a crash would have left it, while a daemon may go on writing. A read
 * transaction freezes the state, and open handles keep the files that the daemon later merges or deletes.
 */
export class DataFolderSnapshot {
  private readonly handles = new Map<string, number>();
  private readonly database: RowDatabase;
  private transaction: Transaction | undefined;
  private paths: string[] = [];

  private constructor(private readonly folder: string) {
    this.database = openRows(dataPaths(folder).state, true);
  }

  static async open(folder: string): Promise<DataFolderSnapshot> {
    const moment = new DataFolderSnapshot(folder);
    try {
      for (let attempt = 1; !moment.tryToCapture(); attempt++) {
        if (attempt === MAX_ATTEMPTS)
          throw new UserError(`${folder} never stood still. Stop the daemon to back it up.`);
        await sleep(1);
      }
      return moment;
    } catch (error) {
      await moment.close();
      throw error;
    }
  }

  /** Throws a UserError at a damaged row. */
  *rows(): Iterable<[section: string, row: StateRow]> {
    const file = dataPaths(this.folder).state;
    for (const stored of this.database.getRange({ transaction: this.transaction })) {
      yield [sectionOf(stored.key), decodeCheckedRow(file, stored)];
    }
  }

  /** Can be iterated only once. Paths are relative to the data folder. */
  async *files(): AsyncIterable<[path: string, content: Buffer]> {
    for (const path of this.paths) yield [path, await promisify(readFile)(this.handles.get(path) as number)];
  }

  close(): Promise<void> {
    for (const handle of this.handles.values()) closeSync(handle);
    this.transaction?.done();
    return this.database.close();
  }

  /** Fails if the list of files changed while the transaction began, as files and state might then not match. */
  private tryToCapture(): boolean {
    this.transaction?.done();
    this.database.resetReadTxn();
    const before = this.listFiles();
    this.transaction = tryReadTransaction(this.database);
    if (!this.transaction)
      throw new UserError("a daemon in another container has this process's id. Back up in that one.");
    this.paths = this.listFiles();
    try {
      for (const path of this.paths) {
        if (!this.handles.has(path)) this.handles.set(path, openSync(join(this.folder, path), 'r'));
      }
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'ENOENT') return false;
      throw error;
    }
    return isDeepStrictEqual(before, this.paths);
  }

  private listFiles(): string[] {
    const { snapshots, journal } = dataPaths(this.folder);
    const files = [snapshots, journal]
      .flatMap((folder) => (existsSync(folder) ? readdirSync(folder, { recursive: true, withFileTypes: true }) : []))
      .filter((entry) => entry.isFile() && !entry.name.endsWith('.new'))
      .map(({ parentPath, name }) => relative(this.folder, join(parentPath, name)).replaceAll(sep, '/'));
    return [DATA_FILES.marker, ...files.sort()];
  }
}
