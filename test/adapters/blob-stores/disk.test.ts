import { join } from 'node:path';
import { expect, it, vi } from 'vitest';
import { DiskBlobStore } from '../../../src/adapters/blob-stores/disk.js';
import { syncFolder } from '../../../src/util/durable-file.js';
import { folderWith } from '../../support/cli.js';

vi.mock('../../../src/util/durable-file.js', { spy: true });

async function foldersSyncedBy(location: string) {
  vi.mocked(syncFolder).mockClear();
  await new DiskBlobStore(location).put('files', 'one', Buffer.from('1'));
  return vi.mocked(syncFolder).mock.calls.flat();
}

it('does not open the parent of a location that exists, which its user may not be allowed to read', async () => {
  const location = folderWith();
  expect(await foldersSyncedBy(location)).toEqual([location]);
});

it('makes a location that it creates durable', async () => {
  const parent = folderWith();
  expect(await foldersSyncedBy(join(parent, 'new'))).toEqual([join(parent, 'new'), parent]);
});
