import type { DrillTrail } from '../../../../model/drill.js';
import { CORRELATE_JOURNAL } from '../../../archive/formats/journal-names.js';
import { type BoardRow, sightingOf } from '../../../engine/drill/drill-boards.js';
import { DRILLS_TABLE } from '../../../engine/drill/drill-table.js';
import type { VerdictRow } from '../../../engine/drill/drill-verdicts.js';
import { shardName } from '../../../engine/partition.js';
import { DRILL_DELIVERIES_TABLE, type DrillDeliveriesRow } from '../../../outputs/drill-deliveries.js';
import type { Services } from '../services.js';

/** Reads what the shards, the correlate stage and the outbox have committed about a drill. */
export async function readDrillTrail({ redis, topics }: Services, id: string): Promise<DrillTrail> {
  const rowOf = async <Row>(state: string, stage: string): Promise<Row | undefined> =>
    (await redis.reader(state).table<[serial: number, Row]>('engine', `${stage}.${DRILLS_TABLE}`)).rows.get(id)?.[1];
  const [boards, judged, delivered] = await Promise.all([
    Promise.all(topics.partitions.map((partition) => rowOf<BoardRow>(shardName(partition), 'shard'))),
    rowOf<VerdictRow>(CORRELATE_JOURNAL, CORRELATE_JOURNAL),
    redis.reader(CORRELATE_JOURNAL).table<DrillDeliveriesRow>('daemon', DRILL_DELIVERIES_TABLE),
  ]);
  return {
    sighting: sightingOf(boards.filter((row) => row !== undefined)),
    verdict: judged?.verdict,
    deliveries: delivered.rows.get(id)?.deliveries,
  };
}
