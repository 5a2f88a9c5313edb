import type { StateRow } from '../../../model/state.js';
import { type StateStore, tableOf } from '../../adapters/state-store.js';
import type { Engine } from '../../engine/engine.js';
import type { Outbox } from '../../outputs/outbox.js';
import type { Backend, RecordTable } from '../../server/api/backend.js';
import { recordsIn } from '../../server/api/memory-backend.js';
import type { Sender } from '../shared/transport/transport.js';

export const RECORDS_PREFIX = 'records.';

interface EmbeddedBackendOptions
  extends Pick<
    Backend,
    'status' | 'tokens' | 'sessions' | 'records' | 'accessOf' | 'silenceLimits' | 'content' | 'queries'
  > {
  engine: Engine;
  transport: Sender;
  outbox: Outbox;
}

/** Only this process writes the state store, so the rows are read from it only at the start. */
export function storedTable<Row extends { id: string }>(
  table: string,
  state: StateStore,
  saved: StateRow[],
): RecordTable<Row> {
  const rows = tableOf<Row>(saved, table);
  return {
    load: async () => [...rows.values()],
    get: async (id) => rows.get(id),
    put: async (row) => {
      await state.commit({ daemon: [{ table, key: row.id, value: row }] });
      rows.set(row.id, row);
    },
    delete: async (id) => {
      await state.commit({ daemon: [{ table, key: id }] });
      rows.delete(id);
    },
  };
}

export function storedRecords(state: StateStore, saved: StateRow[]): Backend['records'] {
  const rows = saved.filter(({ table }) => table.startsWith(RECORDS_PREFIX));
  return recordsIn((kind) => storedTable(RECORDS_PREFIX + kind, state, rows));
}

/** The API's backend in the embedded daemon. Triage decisions go through the transport and the commit, like events. */
export function embeddedBackend({ engine, transport, outbox, ...rest }: EmbeddedBackendOptions): Backend {
  return {
    ...rest,
    incidentView: async () => engine.verdicts,
    surfaces: async () => engine.surfaces(),
    coverage: async () => engine.coverage(),
    submit: (...entries) => transport.send({ entries }),
    grants: async (type, now) => engine.grants(type, now),
    register: (registration) => transport.send({ entries: [{ kind: 'registration', registration }] }),
    drillTrail: async (id) => ({ ...engine.drillTrail(id), deliveries: outbox.drillDeliveries(id) }),
    deliveries: {
      pending: async () => outbox.pending(),
      failed: async () => outbox.failed(),
      send: (notice) => outbox.send(notice),
      resend: (choice) => outbox.resend(choice),
      discard: (choice) => outbox.discard(choice),
    },
  };
}
