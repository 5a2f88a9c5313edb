import type { StateSection } from '../state-store.js';
import type { FencedStateReader, TableSnapshot } from './client.js';
import type { RedisConnection } from './connection.js';
import { assertKnownVersion, decodeHash, StateKeys, tableIdOf } from './state-layout.js';

const READ_IF_CHANGED = `
local revision = redis.call('HGET', KEYS[2], ARGV[1]) or ''
return {redis.call('HGET', KEYS[1], 'version'), revision, revision ~= ARGV[2] and redis.call('HGETALL', KEYS[3])}`;

const UNWRITTEN: TableSnapshot<unknown> = { revision: '', rows: new Map() };

export class RedisFencedStateReader implements FencedStateReader {
  private readonly keys: StateKeys;
  private readonly snapshots = new Map<string, TableSnapshot<unknown>>();

  constructor(
    private readonly connection: RedisConnection,
    name: string,
  ) {
    this.keys = new StateKeys(connection, name);
  }

  async layout(): Promise<number | undefined> {
    const version = await this.connection.runWithTimeout((client) => client.hget(this.keys.head, 'version'));
    return version === null ? undefined : Number(version);
  }

  async revision(section: StateSection, table: string): Promise<string> {
    return (
      (await this.connection.runWithTimeout((client) => client.hget(this.keys.tables, tableIdOf(section, table)))) ?? ''
    );
  }

  async table<Value>(section: StateSection, table: string): Promise<TableSnapshot<Value>> {
    const { keys } = this;
    const id = tableIdOf(section, table);
    const known = this.snapshots.get(id) ?? UNWRITTEN;
    const [version, revision, flat] = (await this.connection.runWithTimeout((client) =>
      client.eval(READ_IF_CHANGED, 3, keys.head, keys.tables, keys.rows(id), id, known.revision),
    )) as [string | null, string, string[] | null];
    assertKnownVersion(version, keys);
    const snapshot = flat ? { revision, rows: new Map(decodeHash(flat)) } : known;
    this.snapshots.set(id, snapshot);
    return snapshot as TableSnapshot<Value>;
  }
}
