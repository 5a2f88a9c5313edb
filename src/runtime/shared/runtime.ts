import type { Logger } from 'pino';
import type { Config } from '../../config/config.js';
import type { Backend, TokenTable } from '../../server/api/backend.js';
import type { IngestHandler } from '../../server/api/ingest-handler.js';
import type { Leases } from './scheduler.js';

/** What the daemon provides to its runtime. */
export interface Host {
  log: Logger;
  /** Aborted once the process is asked to stop, which ends any wait for a service. */
  stopping: AbortSignal;
  /** The config in force. */
  config(): Config;
  /** Where this process's console is reached, if that is known. A free port is known only from `watch` on. */
  consoleAddress(): string | undefined;
  /** Why the last reload was refused, until one succeeds. */
  reloadFailure(): string | undefined;
  /** Registers a shutdown step. The steps run one at a time, in reverse order. */
  onStop(hook: () => unknown): void;
  /** Reports a failure in the background, which stops the daemon. */
  onFailure(error: unknown): void;
}

/** Everything behind the API: the embedded engine, or this process's roles in a cluster. */
export interface Runtime {
  /** Left out if this process does not serve. */
  readonly backend?: Backend;
  readonly tokens: TokenTable;
  readonly ingestHandler: IngestHandler;
  /** Left out if this is the only process. */
  readonly leases?: Leases;
  /** Whether the services that it needs are up. */
  readonly isReady: boolean;
  /** Begins to read the sources. Nothing is read before this call. */
  watch(): Promise<void>;
  /** Applies the host's new config. */
  reload(): Promise<void>;
}
