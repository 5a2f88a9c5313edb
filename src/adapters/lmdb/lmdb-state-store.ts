import { execFile } from 'node:child_process';
import { createRequire } from 'node:module';
import { UserError } from '../../../model/errors.js';
import type { StateChange, StateRow } from '../../../model/state.js';
import { cannotWrite } from '../../util/durable-file.js';
import type { Commit, StateSection, StateStore } from '../state-store.js';
import { decodeRow, encodeRow, encodeRowKey, openRows, type RowDatabase, sectionRange } from './lmdb-rows.js';

const OPEN_ROWS = `
  const [, lmdb, path, key] = process.argv;
  const rows = require(lmdb).open({ path, noSubdir: true, readOnly: true, encoding: 'binary', keyEncoding: 'binary' });
`;
const PRINT_ONE_ROW = `${OPEN_ROWS}
  process.stdout.write(rows.get(Buffer.from(key, 'hex'))?.toString('hex') ?? '');
`;
const READ_EVERY_ROW = `${OPEN_ROWS}
  let count = 0;
  for (const row of rows.getRange()) count++;
  process.exitCode = count === rows.getStats().entryCount ? 0 : 1;
`;

export function damagedFileError(file: string, how: string): UserError {
  return new UserError(
    `${file} is damaged: ${how}. Nothing was changed. Put a backup in its place with "spoor restore", ` +
      'or move the folder aside to start again from the logs, which sends their alerts again.',
  );
}

export async function assertReadable(file: string): Promise<void> {
  await readInChild(READ_EVERY_ROW, file);
}

/** The value of one small row, if there is one. It is safe beside a running daemon. */
export async function peekRow(file: string, section: StateSection, row: Omit<StateRow, 'value'>): Promise<unknown> {
  const key = encodeRowKey(section, row.table, row.key);
  const printed = await readInChild(PRINT_ONE_ROW, file, key.toString('hex'));
  return printed ? decodeCheckedRow(file, { key, value: Buffer.from(printed, 'hex') }).value : undefined;
}

/** LMDB maps the file into memory, so a damaged one crashes its reader. */
function readInChild(script: string, file: string, key = ''): Promise<string> {
  const lmdb = createRequire(import.meta.url).resolve('lmdb');
  return new Promise((resolve, reject) => {
    execFile(process.execPath, ['--input-type=commonjs', '--eval', script, lmdb, file, key], (error, stdout) => {
      if (!error) resolve(stdout);
      // A signal to our process group, or a child that could not start, says nothing about the file.
      else if (typeof error.code === 'string' || /^SIG(INT|TERM|HUP|KILL)$/.test(`${error.signal}`)) {
        reject(new UserError(`the check of ${file} was interrupted (${error.signal ?? error.code}); start again`));
      } else reject(damagedFileError(file, 'it is cut short, overwritten or not a database'));
    });
  });
}

export function decodeCheckedRow(file: string, { key, value }: { key: Buffer; value: Buffer }): StateRow {
  const row = decodeRow(key, value);
  if (!row) throw damagedFileError(file, 'a row does not match its checksum');
  return row;
}

/** The embedded state store: one LMDB file. */
export class LmdbStateStore implements StateStore {
  private readonly rows: RowDatabase;

  constructor(private readonly file: string) {
    this.rows = openRows(file);
  }

  async load(section: StateSection): Promise<StateRow[]> {
    return Array.from(this.rows.getRange(sectionRange(section)), (stored) => decodeCheckedRow(this.file, stored));
  }

  /** Writes synchronously, because a failed asynchronous write in lmdb rejects a promise that we cannot catch. */
  async commit(commit: Commit): Promise<void> {
    try {
      this.rows.transactionSync(() => {
        for (const section of Object.keys(commit) as StateSection[]) {
          for (const change of commit[section] ?? []) this.apply(section, change);
        }
      });
    } catch (error) {
      throw error instanceof TypeError ? error : cannotWrite(this.file, error);
    }
  }

  close(): Promise<void> {
    return this.rows.close();
  }

  private apply(section: StateSection, { table, key, value }: StateChange): void {
    const id = encodeRowKey(section, table, key);
    if (value === undefined) this.rows.removeSync(id);
    else this.rows.putSync(id, encodeRow(id, { table, key, value }));
  }
}
