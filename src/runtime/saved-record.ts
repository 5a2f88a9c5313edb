import { existsSync } from 'node:fs';
import { messageOf, UserError } from '../../model/errors.js';
import { dataPaths } from '../adapters/lmdb/data-folder.js';
import { encodeRowKey, openRows, tryReadTransaction } from '../adapters/lmdb/lmdb-rows.js';
import { decodeCheckedRow } from '../adapters/lmdb/lmdb-state-store.js';
import { connectRedis } from '../adapters/redis/connect.js';
import type { Config } from '../config/config.js';
import { SILENT_LOG } from '../util/log.js';
import { RECORDS_PREFIX } from './embedded/embedded-backend.js';

/** Reads one of `Backend.records` without the daemon, which may be running or not. Throws a UserError. */
export async function readSavedRecord<Row>(config: Config, kind: string, id: string): Promise<Row | undefined> {
  const table = RECORDS_PREFIX + kind;
  if (!config.redis) return readFromFolder(config.dataDir, table, id) as Promise<Row | undefined>;
  const redis = await connectRedis(config.redis, SILENT_LOG);
  try {
    return await redis.shared<Row>(table).get(id);
  } catch (error) {
    throw new UserError(`cannot read the cluster's state in Redis: ${redis.problem ?? messageOf(error)}`);
  } finally {
    await redis.close();
  }
}

async function readFromFolder(folder: string, table: string, id: string): Promise<unknown> {
  const file = dataPaths(folder).state;
  if (!existsSync(file)) return undefined;
  const rows = openRows(file, true);
  const transaction = tryReadTransaction(rows);
  try {
    if (!transaction)
      throw new UserError("a daemon in another container has this process's id. Use SPOOR_URL instead.");
    const key = encodeRowKey('daemon', table, id);
    const value = rows.get(key, { transaction });
    return value && decodeCheckedRow(file, { key, value }).value;
  } finally {
    transaction?.done();
    await rows.close();
  }
}
