import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { createSecureContext, Server as TlsServer } from 'node:tls';
import type { FastifyInstance } from 'fastify';
import type { Logger } from 'pino';
import { messageOf, UserError } from '../../../../model/errors.js';
import type { ApiConfig } from '../config.js';

export const LOOPBACK = /^(?:localhost|127\.[\d.]+|::1)$/;

/** A certificate chain and its private key, both in PEM. */
export interface TlsFiles {
  cert: Buffer;
  key: Buffer;
}

type ServerTlsConfig = Pick<ApiConfig, 'tls'> & { baseDir: string };

/** Reads the configured certificate and key, if any. Throws a UserError if they cannot be used. */
export function loadTls({ tls, baseDir }: ServerTlsConfig): TlsFiles | undefined {
  if (!tls) return undefined;
  const read = (name: keyof TlsFiles): Buffer => {
    try {
      return readFileSync(resolve(baseDir, tls[name]));
    } catch (error) {
      throw new UserError(`tls.${name}: ${messageOf(error)}`);
    }
  };
  const files = { cert: read('cert'), key: read('key') };
  try {
    if (files.cert.length === 0 || files.key.length === 0) throw new Error('a file is empty');
    createSecureContext(files);
  } catch (error) {
    throw new UserError(`tls: expected a certificate in PEM and its unencrypted key (${messageOf(error)})`);
  }
  return files;
}

/** Reads the certificate again, for new connections. Throws a UserError, with nothing changed. */
export function reloadTls({ server }: FastifyInstance, config: ServerTlsConfig): void {
  const tls = loadTls(config);
  if (server instanceof TlsServer && tls) server.setSecureContext(tls);
  else if (server instanceof TlsServer || tls)
    throw new UserError('tls cannot be switched on or off while spoor runs; restart it');
}

/** Starts listening, and returns the server's URL. */
export async function listen(api: FastifyInstance, config: ApiConfig, log?: Logger): Promise<string> {
  const { host, port } = config.listen;
  await api.ready();
  const url = await api.listen({ host, port }).catch((error) => {
    throw new UserError(`cannot listen on port ${port} of ${host}: ${messageOf(error)}. Set "listen" in the config.`);
  });
  if (!config.tls && !LOOPBACK.test(host) && !config.publicUrl?.startsWith('https:')) {
    log?.warn({ host }, 'tokens will cross the network in the clear; set "tls", or put a proxy with TLS in front');
  }
  return url;
}
