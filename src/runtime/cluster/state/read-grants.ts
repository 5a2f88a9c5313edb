import type { GrantType } from '../../../../model/grant.js';
import type { GrantRecord } from '../../../../model/grant-schema.js';
import type { StateRow } from '../../../../model/state.js';
import { settingsOf } from '../../../config/config.js';
import { ControlState } from '../../../engine/control/control-state.js';
import { GRANT_TABLES } from '../../../engine/control/grant-list.js';
import { shardName } from '../../../engine/partition.js';
import { LiveSettings } from '../../../engine/state/live-settings.js';
import { StateTables } from '../../../engine/state/tables.js';
import type { Services } from '../services.js';

const STAGE = 'shard';

/** Lists the grants that the first shard has committed. Every shard has the whole control state. */
export async function readGrants(
  { redis, topics, config }: Services,
  type: GrantType,
  now: number,
): Promise<GrantRecord[]> {
  const reader = redis.reader(shardName({ index: 0, count: topics.partitions.length }));
  const rowsOf = async (name: string): Promise<StateRow[]> => {
    const table = `${STAGE}.${name}`;
    return Array.from((await reader.table('engine', table)).rows, ([key, value]) => ({ table, key, value }));
  };
  const tables = new StateTables(STAGE, (await Promise.all(GRANT_TABLES[type].map(rowsOf))).flat());
  const { settings } = new LiveSettings(tables, settingsOf(config()));
  return new ControlState(tables, () => settings).grants(type, now);
}
