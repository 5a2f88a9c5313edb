import type { StateRow } from '../../../model/state.js';
import { type StateStore, tableOf } from '../../adapters/state-store.js';
import type { Engine } from '../../engine/engine.js';
import type { Outbox } from '../../outputs/outbox.js';
import type { Backend, StoredToken, TokenTable } from '../../server/api/backend.js';
import type { Sender } from '../shared/transport/transport.js';

const TABLE = 'api-tokens';

interface EmbeddedBackendOptions extends Pick<Backend, 'status' | 'tokens' | 'queries'> {
  engine: Engine;
  transport: Sender;
  outbox: Outbox;
}

/** Only this process writes the state store, so the tokens are read from it only at the start. */
export function storedTokens(state: StateStore, saved: StateRow[]): TokenTable {
  const tokens = tableOf<StoredToken>(saved, TABLE);
  return {
    load: async () => [...tokens.values()],
    put: async (token) => {
      await state.commit({ daemon: [{ table: TABLE, key: token.id, value: token }] });
      tokens.set(token.id, token);
    },
    delete: async (id) => {
      await state.commit({ daemon: [{ table: TABLE, key: id }] });
      tokens.delete(id);
    },
  };
}

/** The API's backend in the embedded daemon. Triage decisions go through the transport and the commit, like events. */
export function embeddedBackend({ engine, transport, outbox, ...rest }: EmbeddedBackendOptions): Backend {
  return {
    ...rest,
    incidentView: async () => engine.verdicts,
    surfaces: async () => engine.surfaces(),
    coverage: async () => engine.coverage(),
    submit: (...entries) => transport.send({ entries }),
    deliveries: {
      pending: async () => outbox.pending(),
      failed: async () => outbox.failed(),
      resend: (choice) => outbox.resend(choice),
      discard: (choice) => outbox.discard(choice),
    },
  };
}
