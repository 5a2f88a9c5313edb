import type { JournalEntry } from '../../model/journal.js';
import { settingsSchema } from '../../model/settings.js';
import { Engine } from '../../src/engine/engine.js';
import type { World } from '../../src/simulator/world.js';
import { type Judgement, judge } from '../evaluate/judge.js';
import { type Delivery, deliver } from './deliveries.js';

/** What the daemon would make of a world's journal, if its logs came by this delivery. */
export function judgeDelivered(world: World, journal: readonly JournalEntry[], delivery: Delivery): Judgement {
  const engine = new Engine(settingsSchema.parse(world.config ?? {}));
  for (const entry of deliver(journal, delivery, String(world.seed))) engine.take(entry);
  engine.settle();
  return judge(world.episodes, { incidents: engine.incidents(), findings: engine.findings() }, world.tools);
}
