import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { debianPackages, freePort, serverFolder, startServer } from './install.js';

/** A real container registry on loopback. Both of its output streams go to `log`. `users` is an htpasswd file's text. */
export async function startRegistry({ users = undefined, mayDelete = true } = {}) {
  debianPackages('docker-registry');
  const folder = serverFolder('registry');
  const address = `127.0.0.1:${await freePort()}`;
  if (users) writeFileSync(join(folder, 'users'), users);
  const config = {
    version: 0.1,
    log: { formatter: 'json' },
    storage: { filesystem: { rootdirectory: join(folder, 'data') }, delete: { enabled: mayDelete } },
    http: { addr: address },
    auth: users && { htpasswd: { realm: 'store', path: join(folder, 'users') } },
  };
  writeFileSync(join(folder, 'config.yml'), stringify(config));
  const log = join(folder, 'registry.log');
  const url = `http://${address}/`;
  const server = await startServer({
    command: 'sh',
    args: ['-c', 'exec docker-registry serve config.yml >> registry.log 2>&1'],
    cwd: folder,
    isReady: async () => (await fetch(url)).ok,
  });
  onTestFinished(async () => {
    await server.stop();
    rmSync(folder, { recursive: true, force: true });
  });
  return { url, log };
}
