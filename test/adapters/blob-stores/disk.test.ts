import { fstatSync, statSync } from 'node:fs';
import { type FileHandle, open } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { DiskBlobStore } from '../../../src/adapters/blob-stores/disk.js';
import { folderWith } from '../../support/cli.js';

/** Which of a location and its parent are flushed when the first file is put there. */
async function foldersSyncedBy(location: string) {
  const handle = await open(dirname(location));
  await handle.close();
  const synced = new Set();
  const sync = vi.spyOn(Object.getPrototypeOf(handle), 'sync').mockImplementation(async function (this: FileHandle) {
    synced.add(fstatSync(this.fd).ino);
  });
  onTestFinished(() => sync.mockRestore());
  await new DiskBlobStore(location).put('files', 'one', Buffer.from('1'));
  return [location, dirname(location)].filter((folder) => synced.has(statSync(folder).ino));
}

it('does not flush the parent of a location that exists, which its user may not be allowed to read', async () => {
  const location = folderWith();
  expect(await foldersSyncedBy(location)).toEqual([location]);
});

it('makes a location that it creates durable', async () => {
  const parent = folderWith();
  expect(await foldersSyncedBy(join(parent, 'new'))).toEqual([join(parent, 'new'), parent]);
});
