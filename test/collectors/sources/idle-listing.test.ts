import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { FileSource } from '../../../collectors/sources/file/file-source.js';
import { folderWith } from '../../support/cli.js';
import { eventLine, files, Rig } from '../support/rig.js';

const NEW = eventLine('new', 9);

/** A collector that has read its files, and now gives the same listing at each poll. */
async function idle(pattern: string, prepare = (_at) => {}) {
  const baseDir = folderWith();
  const at = (name: string) => {
    fs.mkdirSync(dirname(join(baseDir, name)), { recursive: true });
    return join(baseDir, name);
  };
  fs.writeFileSync(at('logs/a/dav.log'), eventLine('old'));
  prepare(at);
  // The files seem to have settled, and a real tick of their clock passes.
  vi.setSystemTime(Date.now() + 3000);
  const poll = vi.spyOn(FileSource.prototype, 'poll');
  onTestFinished(() => {
    vi.useRealTimers();
    poll.mockRestore();
  });
  await sleep(15);
  const rig = new Rig({ baseDir, stores: { dav: files(pattern) } });
  for (let polls = 0; polls < 3; polls++) await rig.drain();
  const [before, last] = poll.mock.settledResults.slice(-2);
  expect(last.value).toBe(before.value);
  return { rig, at, log: at('logs/a/dav.log') };
}

describe.runIf(process.platform === 'linux')('an idle file source', () => {
  it.each([
    ['an append', 'logs/a/dav.log', (_, log) => fs.appendFileSync(log, NEW)],
    ['a rewrite of the same size', 'logs/a/dav.log', (_, log) => fs.writeFileSync(log, NEW)],
    ['a new file', 'logs/a/dav.log*', (at) => fs.writeFileSync(at('logs/a/dav.log-2'), NEW)],
    ['a new folder under a glob', 'logs/*/dav.log', (at) => fs.writeFileSync(at('logs/b/dav.log'), NEW)],
    ['a new file deep in a folder', 'logs', (at) => fs.writeFileSync(at('logs/a/b/c/git.log'), NEW)],
    ['a file that was missing', 'later/dav.log', (at) => fs.writeFileSync(at('later/dav.log'), NEW)],
    ['a folder that was missing', 'later/on/*.log', (at) => fs.writeFileSync(at('later/on/dav.log'), NEW)],
    [
      'a rotation',
      'logs/a/dav.log*',
      (_, log) => {
        fs.renameSync(log, `${log}.1`);
        fs.writeFileSync(log, NEW);
      },
    ],
    [
      'a swap of a folder above',
      'logs/a/*.log',
      (at) => {
        fs.renameSync(at('logs'), at('gone'));
        fs.writeFileSync(at('logs/a/dav.log'), NEW);
      },
    ],
  ])('sees %s at the next poll', async (_, pattern, change) => {
    const { rig, at, log } = await idle(pattern);
    change(at, log);
    expect(await rig.drain()).toEqual(['new']);
  });

  it('sees the target of a dangling link appear', async () => {
    const { rig, at } = await idle('links/*.log', (at) => fs.symlinkSync(at('pods/0.log'), at('links/pod.log')));
    fs.writeFileSync(at('pods/0.log'), NEW);
    expect(await rig.drain()).toEqual(['new']);
  });

  it('takes a last line with no newline once the file has been quiet for an hour', async () => {
    const line = '10.0.0.7 - - [04/Mar/2026:10:20:30 +0000] "GET /new HTTP/1.1" 200 412 "-" "curl/8.5.0"';
    const { rig } = await idle('logs/a/dav.log', (at) => fs.writeFileSync(at('logs/a/dav.log'), line));
    expect(await rig.drain(58 * 60_000)).toEqual([]);
    expect(await rig.drain(2 * 60_000)).toEqual(['new']);
  });

  it('is polled less often among many sources, until it brings something', async () => {
    const { rig, log } = await idle('logs/a/dav.log');
    vi.spyOn(rig.collector, 'quietPollMs', 'get').mockReturnValue(1000);
    await rig.drain(60_000);
    fs.appendFileSync(log, NEW);
    expect([await rig.drain(750), await rig.drain(250)]).toEqual([[], ['new']]);
    fs.appendFileSync(log, eventLine('next', 10));
    expect(await rig.drain(250)).toEqual(['next']);
  });

  it('sees an old compressed file grow within five seconds', async () => {
    const { rig, at } = await idle('logs/a/*', (at) => {
      fs.writeFileSync(at('logs/a/git.log.gz'), gzipSync(eventLine('packed')));
      fs.utimesSync(at('logs/a/git.log.gz'), 1e9, 1e9);
    });
    fs.appendFileSync(at('logs/a/git.log.gz'), gzipSync(NEW));
    expect(await rig.drain(5000)).toEqual(['new']);
  });
});
