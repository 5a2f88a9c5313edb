import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf, UserError } from '../../../model/errors.js';
import { tryLock } from '../../adapters/lmdb/lock.js';
import { writeDurably } from '../../util/durable-file.js';
import { type Intent, type IntentStore, intentSchema, type Release } from './intent.js';

const INTENT_FILE = /^([0-9a-f]{12})\.json$/;

/** A file lock tells processes apart, but not the work within one. */
const heldHere = new Set<string>();

/** The intents in a data folder. Commands and a daemon can use it side by side. */
export class IntentFolder implements IntentStore {
  private readonly folder: string;

  constructor(dataDir: string) {
    this.folder = join(dataDir, 'leftovers');
  }

  async ids(): Promise<string[]> {
    const names = existsSync(this.folder) ? await readdir(this.folder).catch(this.unusable) : [];
    return names.flatMap((name) => INTENT_FILE.exec(name)?.[1] ?? []);
  }

  async hold(id: string): Promise<Release | undefined> {
    const lock = join(this.folder, `${id}.mdb`);
    if (heldHere.has(lock)) return undefined;
    heldHere.add(lock);
    const unlock = await mkdir(this.folder, { recursive: true, mode: 0o700 })
      .then(() => tryLock(lock))
      .catch((error: unknown) => {
        heldHere.delete(lock);
        return this.unusable(error);
      });
    if (!unlock) return void heldHere.delete(lock);
    return async () => {
      await unlock();
      heldHere.delete(lock);
      if (existsSync(this.fileOf(id))) return;
      await Promise.all([lock, `${lock}-lock`].map((file) => rm(file, { force: true })));
    };
  }

  async read(id: string): Promise<Intent | undefined> {
    try {
      return intentSchema.parse({ ...JSON.parse(await readFile(this.fileOf(id), 'utf8')), id });
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code === 'ENOENT') return undefined;
      const why = code ? messageOf(error) : 'it is damaged';
      throw new UserError(`cannot read ${this.fileOf(id)}: ${why}. It names entries that may be left in a store.`);
    }
  }

  write(intent: Intent): Promise<void> {
    return writeDurably(this.fileOf(intent.id), `${JSON.stringify(intent)}\n`).catch(this.unusable);
  }

  delete(id: string): Promise<void> {
    return rm(this.fileOf(id), { force: true }).catch(this.unusable);
  }

  private fileOf(id: string): string {
    return join(this.folder, `${id}.json`);
  }

  private readonly unusable = (error: unknown): never => {
    throw new UserError(
      `cannot use ${this.folder}, where spoor notes its entries before it makes them: ${messageOf(error)}. ` +
        'Set dataDir to a folder that this user can write.',
    );
  };
}
