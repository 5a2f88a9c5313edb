import { type BigIntStats, constants } from 'node:fs';
import { type FileHandle, open } from 'node:fs/promises';
import { StreamMoved } from '../../../model/source.js';

export function inodeOf(stats: BigIntStats): string {
  return `${stats.dev}:${stats.ino}`;
}

export function isMissing(error: unknown): boolean {
  const { code } = error as NodeJS.ErrnoException;
  return code === 'ENOENT' || code === 'ENOTDIR';
}

/**
 * Reads one inode. While the file is held open, it can be read whatever happens to its name. Otherwise it is opened
 * only for each read, so any number of files can be in progress.
 */
export class LogFile {
  private held: FileHandle | undefined;

  constructor(
    public path: string,
    public stats: BigIntStats,
  ) {}

  get inode(): string {
    return inodeOf(this.stats);
  }

  get storedBytes(): number {
    return Number(this.stats.size);
  }

  get modifiedAt(): number {
    return Number(this.stats.mtimeMs);
  }

  /** Changes with every write, unless it kept the size and fell into the same tick of the file system's clock. */
  get stamp(): string {
    return `${this.stats.size}:${this.stats.mtimeNs}`;
  }

  get isHeld(): boolean {
    return this.held !== undefined;
  }

  get isDeleted(): boolean {
    return this.stats.nlink === 0n;
  }

  async hold(): Promise<void> {
    this.held ??= await this.open();
  }

  async release(): Promise<void> {
    const held = this.held;
    this.held = undefined;
    await held?.close();
  }

  /** Keeps the file open during `work`, which saves opening it for each read. */
  async whileOpen<Result>(work: () => Promise<Result>): Promise<Result> {
    if (this.isHeld) return work();
    await this.hold();
    return work().finally(() => this.release());
  }

  /** Updates the stats of a held file, which may no longer have a name. */
  async refresh(): Promise<void> {
    if (this.held) this.stats = await this.held.stat({ bigint: true });
  }

  /** The stored bytes in a range, or fewer if the file ends sooner. */
  async bytes(from: number, to: number): Promise<Buffer> {
    const held = this.held;
    const handle = held ?? (await this.open());
    try {
      const { buffer, bytesRead } = await handle.read(Buffer.allocUnsafe(to - from), 0, to - from, from);
      return buffer.subarray(0, bytesRead);
    } finally {
      if (!held) await handle.close();
    }
  }

  /** The stored bytes in a range. Throws StreamMoved if the file ends sooner. */
  async *chunks(from: number, to: number, chunkBytes: number): AsyncGenerator<Buffer> {
    for (let at = from; at < to; ) {
      const chunk = await this.bytes(at, Math.min(to, at + chunkBytes));
      if (chunk.length === 0) throw new StreamMoved('it was truncated while being read');
      at += chunk.length;
      yield chunk;
    }
  }

  private async open(): Promise<FileHandle> {
    const moved = (): Error => new StreamMoved('it was moved or deleted while being read');
    // Without O_NONBLOCK, a named pipe that took the file's place would block a thread for good.
    const handle = await open(this.path, constants.O_RDONLY | constants.O_NONBLOCK).catch((error) => {
      throw isMissing(error) ? moved() : error;
    });
    try {
      if (inodeOf(await handle.stat({ bigint: true })) !== this.inode) throw moved();
      return handle;
    } catch (error) {
      await handle.close();
      throw error;
    }
  }
}
