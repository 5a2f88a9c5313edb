import { randomInt } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { createServer } from 'node:net';

const HOST = '127.0.0.1';
const MAX_TRIES = 100;
/** Below the ports that a kernel gives to outgoing connections and to `listen(0)`: on Linux, those from 32,768. */
const PORTS = { first: 20_000, pairs: 6000 };

/**
 * A loopback port for a server that binds it later, or again after a stop. The port after it is free too.
 * No other caller, in any process, is given either until this process ends.
 */
export async function freePort({ first, pairs } = PORTS): Promise<number> {
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    const port = first + 2 * randomInt(pairs);
    if ((await reserve(port)) && (await isFree(port)) && (await isFree(port + 1))) return port;
  }
  throw new Error(`found no free port from ${first} to ${first + 2 * pairs - 1}`);
}

/** The UDP port of the same number is the lock: it leaves TCP to the server, and the kernel frees it at exit. */
async function reserve(port: number): Promise<boolean> {
  const lock = createSocket('udp4').unref();
  const isHeld = await once(lock.bind(port, HOST), 'listening').then(Boolean, () => false);
  if (!isHeld) lock.close();
  return isHeld;
}

async function isFree(port: number): Promise<boolean> {
  const probe = createServer().listen(port, HOST);
  const isBound = await once(probe, 'listening').then(Boolean, () => false);
  await once(probe.close(), 'close');
  return isBound;
}
