import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { promisify } from 'node:util';
import { expect, it, onTestFinished } from 'vitest';
import { freePort } from '../../bench/free-port.js';

const BUILT = new URL('../../dist/bench/free-port.js', import.meta.url);

async function listenOn(port: number) {
  const server = createServer().listen(port, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  return server.address().port;
}

it('gives ports that a server can bind, below those that the kernel gives out', async () => {
  const port = await freePort();
  expect([await listenOn(port), await listenOn(port + 1)]).toEqual([port, port + 1]);
  expect(port + 1).toBeLessThan(32_768);
});

it('gives a port once, in this process or another, while its server is yet to start', async () => {
  const taken = { first: await freePort(), pairs: 1 };
  await expect(freePort(taken)).rejects.toThrow('found no free port');

  const script = `import('${BUILT}').then(({ freePort }) => freePort(${JSON.stringify(taken)}))`;
  await expect(promisify(execFile)(process.execPath, ['--eval', script])).rejects.toMatchObject({
    stderr: expect.stringContaining('found no free port'),
  });
});

it('passes over a port that some other program listens on', async () => {
  const port = await listenOn(0);
  await expect(freePort({ first: port, pairs: 1 })).rejects.toThrow('found no free port');
  await expect(freePort({ first: port - 1, pairs: 1 })).rejects.toThrow('found no free port');
});
