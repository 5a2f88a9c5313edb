import { pino } from 'pino';
import { onTestFinished, vi } from 'vitest';
import { filedRecordSchema } from '../../../model/filed-record.js';
import { buildInMemoryHistory } from '../../../src/archive/query/open-history.js';
import { Engine } from '../../../src/engine/engine.js';
import { createApi } from '../../../src/server/api/api.js';
import { createGrant } from '../../../src/server/api/auth/tokens.js';
import { memoryBackend } from '../../../src/server/api/memory-backend.js';
import { HOUR, markedBoard, Scenario, START } from '../../support/scenario.js';

/** In these tests, each right is also the token that has it and the name of its holder. */
export const RIGHTS = ['ingest:dav', 'control', 'read', 'triage', 'admin'];

/** Three boards, an hour apart, with nothing in common: two in `dav` and the last in `git`. */
function threeBoards() {
  const scenario = new Scenario();
  markedBoard(scenario, '/one/').wait(HOUR);
  markedBoard(scenario, '/two/', { clients: [4, 5, 6], principal: 'ci' }).wait(HOUR);
  return markedBoard(scenario, '/three/', { clients: [7, 8, 9], store: 'git' });
}

/** The API over an engine that has processed a scenario, with a clock that only the test advances. */
export async function rig({ scenario = threeBoards(), backend: more = {}, ...parts } = {}) {
  const engine = new Engine(scenario.settings);
  const play = () => {
    for (const entry of scenario.entries.splice(0)) engine.take(entry);
    engine.settle();
  };
  const logged = [...scenario.entries];
  const history = {
    events: async (...asked) =>
      (await buildInMemoryHistory(new Engine(scenario.settings, []), [logged])).events(...asked),
  };
  play();
  const clock = { now: START + scenario.seconds * 1000 };
  const receipt = { accepted: 0, rejected: 0, samples: [] };
  const ingestHandler = {
    isBehind: false,
    pushSource: (store) => (store === 'dav' ? { secret: 's' } : undefined),
    controlSecrets: () => [],
    ingestEvents: vi.fn(async () => receipt),
    countRefusal: vi.fn(async () => {}),
    ingestControl: vi.fn(async ({ content, author }) => {
      for (const line of content.toString().split('\n').filter(Boolean)) {
        engine.take({ kind: 'control', record: filedRecordSchema.parse(JSON.parse(line)), author });
      }
      return receipt;
    }),
  };
  const backend = { ...memoryBackend(engine, history), grants: async (type, now) => engine.grants(type, now), ...more };
  const api = createApi({
    backend,
    ingestHandler,
    log: pino({ enabled: false }),
    grants: () => RIGHTS.map((right) => createGrant(right, right, [right])),
    now: () => clock.now,
    ...parts,
  });
  onTestFinished(() => api.close());

  /** Sends a request such as "GET /healthz". A path without a leading slash is relative to /api/v1. */
  const ask = (route: string, token = 'admin', { headers = {}, ...rest } = {}) => {
    const [method, path] = route.split(' ');
    const url = path.startsWith('/') ? path : `/api/v1/${path}`;
    return api.inject({
      method,
      url,
      headers: { ...(token && { authorization: `Bearer ${token}` }), ...headers },
      ...rest,
    });
  };
  const get = async (path: string, token?: string) => (await ask(`GET ${path}`, token)).json();
  const post = async (path: string, payload = {}, token?: string) =>
    (await ask(`POST ${path}`, token, { payload })).json();
  const ids = engine.incidents().map(({ id }) => id);
  return { api, ask, get, post, ids, clock, backend, engine, ingestHandler, scenario, play };
}
