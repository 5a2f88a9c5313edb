import { mkdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { openDataFolder } from '../../../src/adapters/lmdb/data-folder.js';
import { LmdbStateStore } from '../../../src/adapters/lmdb/lmdb-state-store.js';
import { folderWith } from '../../support/cli.js';
import { stateStoreSuite } from '../state-store-suite.js';

describe('the LMDB state store', () => {
  stateStoreSuite(() => {
    const file = join(folderWith(), 'state.mdb');
    return async () => new LmdbStateStore(file);
  });
});

async function usedFolder() {
  const folder = join(folderWith(), 'data');
  const data = await openDataFolder(folder);
  await data.state.commit({
    engine: Array.from({ length: 2000 }, (_, n) => ({ table: 't', key: `k${n}`, value: `value ${n};` })),
  });
  mkdirSync(data.journalPath);
  await data.close();
  return folder;
}

async function rowsIn(folder: string) {
  const data = await openDataFolder(folder);
  return data.state.load('engine').finally(() => data.close());
}

describe('a data folder', () => {
  it('opens again with its rows', async () => {
    expect(await rowsIn(await usedFolder())).toHaveLength(2000);
  });

  it.each([
    ['cut short', (file) => truncateSync(file, 20_000)],
    ['emptied', (file) => truncateSync(file)],
    ['overwritten', (file) => writeFileSync(file, Buffer.alloc(200_000, 'noise'))],
    ['zeroed in the middle', (file) => writeFileSync(file, readFileSync(file).fill(0, 20_000, 60_000))],
    [
      'changed in one byte',
      (file) => writeFileSync(file, readFileSync(file, 'latin1').replace('value 77;', 'value 78;'), 'latin1'),
    ],
  ])('is reported, and left alone, when its state is %s', async (_, harm) => {
    const folder = await usedFolder();
    const file = join(folder, 'state.mdb');
    harm(file);
    const before = readFileSync(file);
    await expect(rowsIn(folder)).rejects.toThrow(/state.mdb is damaged: .*Nothing was changed/);
    expect(readFileSync(file).equals(before)).toBe(true);
  });

  it.each(['state.mdb', 'format.json'])('is reported when %s is gone', async (name) => {
    const folder = await usedFolder();
    rmSync(join(folder, name));
    await expect(rowsIn(folder)).rejects.toThrow(`${name} is damaged: it is missing`);
  });

  it.each([
    ['{"format":3}', 'written by a newer spoor (format 3'],
    ['\0\0\0', 'does not give a format version'],
  ])('is refused when its marker is %j', async (marker, message) => {
    await expect(rowsIn(folderWith({ 'format.json': marker }))).rejects.toThrow(message);
  });

  it.each(['lock.mdb', 'lock.mdb-lock', 'state.mdb-lock'])(
    'opens with %s damaged, as that holds no data',
    async (name) => {
      const folder = await usedFolder();
      for (const bytes of [0, 4096, 20_000]) {
        writeFileSync(join(folder, name), Buffer.alloc(bytes, 'noise'));
        expect(await rowsIn(folder)).toHaveLength(2000);
      }
    },
  );

  it('says so when it is a file', async () => {
    await expect(rowsIn(join(folderWith({ data: '' }), 'data'))).rejects.toThrow(/cannot use .*Set dataDir/);
  });
});
