import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { messageOf, UserError } from '../../../model/errors.js';
import { HOUR_MS } from '../../../model/time.js';
import { cannotWrite, syncFolder, writeDurably } from '../../util/durable-file.js';
import type { BlobInfo, BlobStore } from './blob-store.js';

const TEMP_SUFFIX = '.new';

function ifMissing<Fallback>(path: string, fallback: Fallback): (error: NodeJS.ErrnoException) => Fallback {
  return (error) => {
    if (error.code === 'ENOENT') return fallback;
    throw new UserError(`cannot read ${path}: ${messageOf(error)}`, { cause: error });
  };
}

/** A blob store in a local folder. A file is written under a temp name and then renamed. */
export class DiskBlobStore implements BlobStore {
  private readonly prepared = new Set<string>();

  constructor(readonly location: string) {}

  async folders(): Promise<string[]> {
    const found = await readdir(this.location, { withFileTypes: true }).catch(ifMissing(this.location, []));
    return found.filter((each) => each.isDirectory()).map(({ name }) => name);
  }

  async list(folder: string): Promise<BlobInfo[]> {
    return (await this.filesIn(folder)).filter(({ name }) => !name.endsWith(TEMP_SUFFIX));
  }

  read(folder: string, name: string): Promise<Buffer | undefined> {
    const file = join(this.location, folder, name);
    return readFile(file).catch(ifMissing(file, undefined));
  }

  async put(folder: string, name: string, bytes: Buffer): Promise<void> {
    const file = join(this.location, folder, name);
    // A random name, because two owners of a journal may write the same file at once.
    const temp = `${file}.${randomUUID()}${TEMP_SUFFIX}`;
    try {
      await this.prepare(folder);
      await writeDurably(file, bytes, temp);
    } catch (error) {
      await rm(temp, { force: true }).catch(() => {});
      const wasRemoved = (error as NodeJS.ErrnoException).code === 'ENOENT' && this.prepared.delete(folder);
      if (!wasRemoved) throw cannotWrite(file, error);
      await this.put(folder, name, bytes);
    }
  }

  async remove(folder: string, names: readonly string[]): Promise<void> {
    for (const name of names) await rm(join(this.location, folder, name), { force: true });
  }

  async close(): Promise<void> {}

  /** Creates the folder, and removes the temp files that a killed writer left there. */
  private async prepare(folder: string): Promise<void> {
    if (this.prepared.has(folder)) return;
    // The parent of a location that exists is not spoor's, and may be unreadable.
    const changed = existsSync(this.location) ? [this.location] : [this.location, dirname(this.location)];
    // Only the owner may look inside, because the folder holds names and addresses from the logs.
    if (await mkdir(join(this.location, folder), { recursive: true, mode: 0o700 })) {
      await Promise.all(changed.map((each) => syncFolder(each)));
    }
    const isAbandoned = ({ name, writtenAt }: { name: string; writtenAt: number }): boolean =>
      name.endsWith(TEMP_SUFFIX) && writtenAt < Date.now() - HOUR_MS;
    const abandoned = (await this.filesIn(folder)).filter(isAbandoned).map(({ name }) => name);
    await this.remove(folder, abandoned);
    this.prepared.add(folder);
  }

  private async filesIn(folder: string): Promise<(BlobInfo & { writtenAt: number })[]> {
    const path = join(this.location, folder);
    const names = await readdir(path).catch(ifMissing(path, []));
    const stats = await Promise.all(names.map((name) => stat(join(path, name)).catch(ifMissing(path, undefined))));
    // A file that vanished since readdir was merged into a new one, which this listing may lack. So list again.
    if (names.some((name, index) => !stats[index] && !name.endsWith(TEMP_SUFFIX))) {
      const again = new Set(await readdir(path).catch(ifMissing(path, [])));
      if (names.some((name) => !again.has(name))) return this.filesIn(folder);
    }
    return names.flatMap((name, index) => {
      const found = stats[index];
      return found?.isFile() ? { name, bytes: found.size, writtenAt: found.mtimeMs } : [];
    });
  }
}
