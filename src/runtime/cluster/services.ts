import type { Logger } from 'pino';
import type { KafkaClient, Producer } from '../../adapters/kafka/client.js';
import type { RedisClient } from '../../adapters/redis/client.js';
import type { Archive } from '../../archive/write/archive.js';
import type { Config } from '../../config/config.js';
import type { Topics } from './messages/topics.js';
import type { SharedTables } from './state/shared-tables.js';

/** What the roles of one process share. */
export interface Services {
  broker: KafkaClient;
  /** For signals, commands and dead letters. Events use a separate producer, so that a backlog delays no alert. */
  producer: Producer;
  topics: Topics;
  redis: RedisClient;
  shared: SharedTables;
  archive: Archive;
  log: Logger;
  config(): Config;
  /** Where alerts link to, if that is known. */
  consoleAddress(): string | undefined;
}
