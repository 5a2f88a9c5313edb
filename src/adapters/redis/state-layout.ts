// A fenced state is these hashes, all under one hash tag:
//   PREFIX:{NAME}:head                version, owner, commits
//   PREFIX:{NAME}:tables              SECTION:TABLE -> its revision, which is the owner and number of its last commit
//   PREFIX:{NAME}:rows:SECTION:TABLE  the row's key as JSON -> its value as JSON
// A key is stored as JSON because UTF-8 cannot tell lone surrogates apart.
import { UserError } from '../../../model/errors.js';
import type { StateSection } from '../state-store.js';
import type { RedisConnection } from './connection.js';

/** Version 1 has the same keys and is read as it is. Its workers would misread this one's rows and Kafka messages. */
export const LAYOUT_VERSION = 2;

export class StateKeys {
  readonly head: string;
  readonly tables: string;

  constructor(
    private readonly connection: RedisConnection,
    readonly name: string,
  ) {
    this.head = connection.key(name, 'head');
    this.tables = connection.key(name, 'tables');
  }

  rows(tableId: string): string {
    return this.connection.key(this.name, 'rows', tableId);
  }
}

export function tableIdOf(section: StateSection, table: string): string {
  return `${section}:${table}`;
}

export function assertKnownVersion(version: string | null, keys: StateKeys): void {
  if (version === null || Number(version) <= LAYOUT_VERSION) return;
  throw new UserError(
    `${keys.head} in Redis is of format ${version}, and this spoor reads up to ${LAYOUT_VERSION}. ` +
      'Nothing was changed. Upgrade spoor on this host.',
  );
}

/** Parses a hash as Redis returns it: `[field, value, field, value, ...]`, each of them JSON. */
export function* decodeHash(flat: string[]): Generator<[key: string, value: unknown]> {
  for (let at = 0; at < flat.length; at += 2) {
    yield [JSON.parse(flat[at] as string), JSON.parse(flat[at + 1] as string)];
  }
}
