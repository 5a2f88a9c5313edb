import { open, rm } from 'node:fs/promises';
import type { Writable } from 'node:stream';
import { messageOf, UserError } from '../../../model/errors.js';

/** Has `fill` write a file that only its owner can read. It never overwrites one, and leaves none half written. */
export async function writeNewFile<Result>(file: string, fill: (output: Writable) => Promise<Result>): Promise<Result> {
  const handle = await open(file, 'wx', 0o600).catch((error: NodeJS.ErrnoException) => {
    const why = error.code === 'EEXIST' ? 'it exists already. Name another with --out.' : messageOf(error);
    throw new UserError(`cannot write ${file}: ${why}`);
  });
  try {
    return await fill(handle.createWriteStream());
  } catch (error) {
    await handle.close();
    await rm(file, { force: true });
    throw error instanceof UserError ? error : new UserError(`cannot write ${file}: ${messageOf(error)}`);
  }
}
