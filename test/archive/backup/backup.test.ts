import { execFileSync } from 'node:child_process';
import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { gunzipSync, gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { openDataFolder } from '../../../src/adapters/lmdb/data-folder.js';
import { encodeBackup } from '../../../src/archive/backup/backup-file.js';
import { restoreDataFolder } from '../../../src/archive/backup/restore.js';
import { boardLines, ordinaryLines, START } from '../../support/board-log.js';
import { folderWith, spoor } from '../../support/cli.js';
import { configure, journalledEvents, startDaemon } from '../../support/daemon.js';

const ROWS = Array.from({ length: 50 }, (_, n) => ({ table: 't', key: `\ud800${n}`, value: `${n};`.repeat(40_000) }));
const LABEL = { format: 1, createdAt: '2026-03-04T10:00:00.000Z', version: '0.1.0' };

async function dataWith(rows) {
  const folder = join(folderWith(), 'data');
  const data = await openDataFolder(folder);
  await data.state.commit({ engine: rows });
  await data.close();
  return folder;
}

async function rowsIn(folder: string) {
  const data = await openDataFolder(folder);
  return data.state.load('engine').finally(() => data.close());
}

async function backupOf(folder: string) {
  const file = join(folderWith(), 'backup.tar.gz');
  expect(await spoor(['backup', '--data-dir', folder, file])).toMatchObject({ status: 0, stdout: '' });
  return file;
}

async function backupWith(files: Record<string, string>, label = LABEL) {
  const entries = Object.entries(files).map(([path, text]) => [path, Buffer.from(text)]);
  return gzipSync(await buffer(encodeBackup(label, Readable.from(entries))));
}

describe('a backup', () => {
  it('that is made while the daemon works lets another go on, with nothing lost or doubled', {
    timeout: 180_000,
  }, async () => {
    const lines = [...boardLines(), ...ordinaryLines(20_000, START + 60_000)];
    const folder = folderWith({ 'dav.log': lines.slice(0, 100).join('') });
    configure(folder, { stores: { dav: { sources: [{ file: 'dav.log' }] } } });
    const first = await startDaemon(folder);
    await first.taken('dav', 100);
    let written = 100;
    const writing = setInterval(() => {
      appendFileSync(join(folder, 'dav.log'), lines.slice(written, written + 20).join(''));
      written = Math.min(written + 20, lines.length);
    }, 10);
    const backedUp = await spoor(['backup', '--config', 'spoor.yaml', 'backup.tar.gz'], { cwd: folder });
    clearInterval(writing);
    expect(backedUp.status).toBe(0);

    const restoring = () => spoor(['restore', '--config', 'spoor.yaml', '--replace', 'backup.tar.gz'], { cwd: folder });
    expect(await restoring()).toMatchObject({ status: 2, stderr: expect.stringContaining('another spoor is running') });
    await first.taken('dav', written);
    const { items } = await first.get('/incidents');
    await first.stop();
    expect((await restoring()).status).toBe(0);

    const second = await startDaemon(folder);
    expect((await second.taken('dav', written)).events).toBe(written);
    expect((await second.get('/incidents')).items).toEqual(items);
    await second.stop();
    expect(items).toHaveLength(1);
    expect(second.output.stderr).not.toContain('damaged');
    expect(second.output.stdout).toBe('');
    expect((await journalledEvents(folder)).map(({ line }) => line)).toEqual(
      lines.slice(0, written).map((_, n) => n + 1),
    );
  });

  it('keeps every row, is private, opens with ordinary tools, and can come through a pipe', async () => {
    const source = await dataWith(ROWS);
    const file = await backupOf(source);
    expect(statSync(file).mode & 0o077).toBe(0);
    expect(execFileSync('tar', ['-tzf', file], { encoding: 'utf8' }).trim().split('\n')).toEqual([
      'backup.json',
      'state/000001.jsonl',
      'state/000002.jsonl',
      'format.json',
      'SHA256SUMS',
    ]);
    const folder = join(folderWith(), 'new/data');
    expect((await spoor(['restore', '--data-dir', folder, '-'], { stdin: readFileSync(file) })).status).toBe(0);
    expect(await rowsIn(folder)).toEqual(await rowsIn(source));
    expect(await spoor(['restore', '--check', file])).toMatchObject({
      status: 0,
      stderr: expect.stringContaining('is whole'),
    });
  });

  it('overwrites no file, and is not made of damaged state or of none', async () => {
    const folder = await dataWith([{ table: 't', key: 'k', value: 'good' }]);
    const cwd = folderWith({ taken: 'mine' });
    const complaint = async (data, file) => (await spoor(['backup', '--data-dir', data, file], { cwd })).stderr;
    expect(await complaint(folder, 'taken')).toContain('taken exists already');
    expect(await complaint('nowhere', 'new')).toContain('nothing to back up');
    const state = join(folder, 'state.mdb');
    writeFileSync(state, readFileSync(state, 'latin1').replace('good', 'gold'), 'latin1');
    expect(await complaint(folder, 'new')).toContain('state.mdb is damaged');
    expect(readdirSync(cwd)).toEqual(['taken']);
  });

  it("is not made without the engine's snapshot", async () => {
    const folder = await dataWith([{ table: 'recovery', key: 'snapshots', value: ['last.snapshot'] }]);
    const complaint = async () => (await spoor(['backup', '--data-dir', folder, 'new'])).stderr;
    expect(await complaint()).toContain('state-snapshots is damaged');
    mkdirSync(join(folder, 'state-snapshots'));
    writeFileSync(join(folder, 'state-snapshots/last.snapshot'), 'SPSN');
    expect(await complaint()).toContain('state-snapshots is damaged');
  });
});

describe('a restore', () => {
  const OLD = [{ table: 't', key: 'k', value: 'old' }];
  const WHOLE = { 'state/1.jsonl': '["engine","t","k","new"]\n', 'format.json': '{"format":1}' };
  const restoreFrom = (bytes, folder, mayReplace) =>
    restoreDataFolder(() => Readable.from([bytes]), folder, mayReplace);

  it('replaces data only when asked, and then keeps it', async () => {
    const folder = await dataWith(OLD);
    const backup = await backupWith(WHOLE);
    await expect(restoreFrom(backup, folder, false)).rejects.toThrow('Add --replace');
    const { setAside } = await restoreFrom(backup, folder, true);
    expect(await rowsIn(folder)).toEqual([{ table: 't', key: 'k', value: 'new' }]);
    expect(await rowsIn(setAside)).toEqual(OLD);
  });

  const changed = (backup) =>
    gzipSync(Buffer.from(gunzipSync(backup).toString('latin1').replace('new', 'now'), 'latin1'));
  it.each([
    ['empty', async () => Buffer.alloc(0), 'cut short'],
    ['cut short', async () => (await backupWith(WHOLE)).subarray(0, -9), 'cut short'],
    ['cut between files', async () => gzipSync(gunzipSync(await backupWith(WHOLE)).subarray(0, 3072)), 'cut short'],
    ['changed', async () => changed(await backupWith(WHOLE)), 'do not match their checksums'],
    ['text', async () => Buffer.from('some words\n'), 'no backup'],
    ['unpacked, as by a browser', async () => gunzipSync(await backupWith(WHOLE)), 'Gzip an unpacked one again'],
    ['a gzipped log', async () => gzipSync(ordinaryLines(100).join('')), 'no backup'],
    ['from a newer release', () => backupWith(WHOLE, { ...LABEL, format: 999 }), 'newer spoor'],
    ['with a path that leads out', () => backupWith({ 'journal/../../../out': '' }), 'which no backup does'],
    ['with broken rows', () => backupWith({ ...WHOLE, 'state/1.jsonl': '[1]\n' }), 'state is damaged'],
  ])('changes nothing for a file that is %s', async (_, backup, message) => {
    const folder = await dataWith(OLD);
    const before = readdirSync(folder);
    await expect(restoreFrom(await backup(), folder, true)).rejects.toThrow(message);
    expect(readdirSync(folder)).toEqual(before);
    expect(existsSync(join(folder, '../out'))).toBe(false);
    expect(await rowsIn(folder)).toEqual(OLD);
  });

  it('that was interrupted keeps the daemon from starting until it is done again', async () => {
    const folder = folderWith({ restoring: '' });
    await expect(rowsIn(folder)).rejects.toThrow('has not finished');
    await restoreFrom(await backupWith(WHOLE), folder, true);
    expect(await rowsIn(folder)).toHaveLength(1);
  });
});
