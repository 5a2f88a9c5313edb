import { isIPv6 } from 'node:net';
import type { ApiConfig } from './config.js';

const EVERY_ADDRESS = /^[0:.]+$/;

/**
 * The address at which this process's console is reached: `publicUrl`, or else where it listens. Undefined if that is
 * every address of the host, whose name outside is anyone's guess, or a port that has not been chosen yet.
 */
export function consoleAddress({ publicUrl, tls, listen: { host, port } }: ApiConfig): string | undefined {
  if (publicUrl !== undefined) return publicUrl;
  if (port === 0 || EVERY_ADDRESS.test(host)) return undefined;
  return `${tls ? 'https' : 'http'}://${isIPv6(host) ? `[${host}]` : host}:${port}`;
}
