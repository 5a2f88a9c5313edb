import type { StateSection, StateStore } from '../state-store.js';

/** Another process claimed the state, or Redis lost commits. Nothing was written: claim and load the state again. */
export class Fenced extends Error {
  override readonly name = 'Fenced';
}

/** Redis did not answer in time. A write may or may not have been applied. */
export class RedisDown extends Error {
  override readonly name = 'RedisDown';
}

/**
 * A named state in Redis, such as `shard-3`, that only its latest owner can write. Calls wait while Redis is down,
 * until the claim's signal aborts or the store is closed. After one call has failed for good, all later calls fail too.
 */
export interface FencedStateStore extends StateStore {
  /** True if Redis held no commit for this state when it was claimed. */
  readonly wasEmpty: boolean;
  /** Throws Fenced if a commit would be refused now. Writes nothing. */
  assertOwned(): Promise<void>;
}

export interface TableSnapshot<Value> {
  revision: string;
  rows: Map<string, Value>;
}

/** A read-only view of a fenced state, for processes that do not own it. Calls throw RedisDown after a short wait. */
export interface FencedStateReader {
  /** The version of the layout, which its last owner set. Undefined if it never had one. */
  layout(): Promise<number | undefined>;
  /** Changes with each commit that touches the table. One revision always means the same content. */
  revision(section: StateSection, table: string): Promise<string>;
  /** A consistent snapshot. For an unchanged table it costs one small request, and returns the same object. */
  table<Value>(section: StateSection, table: string): Promise<TableSnapshot<Value>>;
}

/** A few small JSON values that any process may write. Calls throw RedisDown after a short wait. */
export interface SharedTable<Value> {
  all(): Promise<Map<string, Value>>;
  get(key: string): Promise<Value | undefined>;
  set(key: string, value: Value, expiresInMs?: number): Promise<void>;
  /** Sets the key unless it has a value. Returns the value that it has afterwards. */
  setIfAbsent(key: string, value: Value): Promise<Value>;
  delete(key: string): Promise<void>;
}

/** Everything that spoor needs from Redis. `connectRedis` makes one. */
export interface RedisClient {
  /** True while connected and no command is failing. */
  readonly isUp: boolean;
  /** Why it is down. */
  readonly problem: string | undefined;
  /**
   * Takes ownership of a state such as `shard-3`, which fences the previous owner. Waits for as long as Redis is down.
   * Throws a UserError if a newer spoor wrote the state.
   */
  claim(name: string, signal?: AbortSignal): Promise<FencedStateStore>;
  reader(name: string): FencedStateReader;
  shared<Value>(name: string): SharedTable<Value>;
  /** Takes or renews a lease. False if another client holds it. May throw RedisDown. */
  tryLease(name: string, ms: number): Promise<boolean>;
  /** Releases the lease, if this client holds it. */
  release(name: string): Promise<void>;
  /** The server's settings that could lose state, each with its fix. They are also logged on connecting. */
  warnings(): Promise<string[]>;
  close(): Promise<void>;
}
