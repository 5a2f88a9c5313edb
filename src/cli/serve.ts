import type { FastifyInstance } from 'fastify';
import { messageOf, UserError } from '../../model/errors.js';
import type { IncidentRecord } from '../../model/records.js';
import type { History } from '../archive/query/history.js';
import type { Engine } from '../engine/engine.js';
import { investigationRoutes } from '../investigate/api/routes.js';
import { type ScannedInput, scanBackend } from '../runtime/scan/scan-backend.js';
import { createLog } from '../runtime/shared/log.js';
import { createApi } from '../server/api/api.js';
import { createGrant, newToken } from '../server/api/auth/tokens.js';
import { listenSchema } from '../server/api/config.js';
import { V1 } from '../server/api/plugin.js';
import type { Page } from '../server/api/schemas/common.js';
import { consolePlugin } from '../server/console/console.js';
import type { ConsoleInfo } from '../server/console/schemas.js';
import { exitSoon } from './shared/exit.js';

const ANY_LOOPBACK_PORT = '127.0.0.1:0';

interface ServedScan {
  data: ConsoleInfo['data'];
  engine: Engine;
  history: History | undefined;
  inputs: readonly ScannedInput[];
}

type ServeConsole = (scan: ServedScan, output: NodeJS.WritableStream) => Promise<void>;

/** Builds the worst incident's timeline in advance, so that it is ready when the analyst opens the link. */
async function preloadTimeline(api: FastifyInstance, token: string): Promise<void> {
  const headers = { authorization: `Bearer ${token}` };
  const queue = await api.inject({ url: `${V1}/incidents?merged=false&sort=severity&limit=1`, headers });
  const [first] = queue.json<Page<IncidentRecord>>().items;
  if (first) await api.inject({ url: `${V1}/incidents/${first.id}/timeline`, headers });
}

/** Validates the address before any long work. The returned function serves the console until SIGINT or SIGTERM. */
export function consoleServerAt(address = ANY_LOOPBACK_PORT): ServeConsole {
  const { data: listen } = listenSchema.safeParse(address);
  if (!listen) throw new UserError(`--listen must be an address such as 127.0.0.1:7117, not "${address}"`);
  return async ({ data, engine, history, inputs }, output) => {
    const backend = scanBackend(engine, history, inputs);
    const token = newToken();
    const grants = [createGrant(token, 'analyst', ['triage', 'export'])];
    const api = createApi({
      backend,
      log: createLog('error'),
      grants: () => grants,
      plugins: [investigationRoutes, consolePlugin(data)],
    });
    const stopped = new Promise((resolve) => {
      for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, resolve);
    });
    try {
      const url = await api.listen(listen).catch((error) => {
        throw new UserError(`cannot listen on ${address}: ${messageOf(error)}. Choose another with --listen.`);
      });
      // The token goes in the fragment, which browsers never send. The page then removes it from the address bar.
      output.write(`\nOpen the console${data === 'simulated' ? ' on this simulated data' : ''}:\n\n`);
      output.write(`  ${url}/#token=${token}\n\nThe link works until you press Ctrl+C.\n`);
      await Promise.race([preloadTimeline(api, token), stopped]);
      await stopped;
    } finally {
      const closed = api.close();
      api.server.closeAllConnections();
      await closed;
      await history?.close();
      // A replay that is under way would keep the process alive, and nothing needs saving.
      exitSoon();
    }
  };
}
