import { Command, Option } from 'commander';
import { median } from 'simple-statistics';
import type { JournalEntry } from '../model/journal.js';
import { settingsSchema } from '../model/settings.js';
import { MINUTE_MS, SECOND_MS } from '../model/time.js';
import { journalOf } from '../src/simulator/journal.js';
import { makeArray } from '../src/simulator/random.js';
import { simulate } from '../src/simulator/world.js';
import { TextPage } from '../src/util/text-page.js';
import type { Judgement } from './evaluate/judge.js';
import { judgeDelivered } from './late/compare.js';
import { type Cost, costOf } from './late/cost.js';
import { DELIVERIES, deliver } from './late/deliveries.js';

const FIRST_SEED = 61;
const COST_SEED = 1;
const COST_ROUNDS = 3;

const columns = (first: string, ...figures: string[]): { title: string; isNumber?: true }[] => [
  { title: first },
  ...figures.map((title) => ({ title, isNumber: true as const })),
];

function writeVerdicts(page: TextPage, seeds: number[]): void {
  const worlds = seeds.map((seed): Judgement[] => {
    const world = simulate(seed, { size: 'small', past: 'hours' });
    const journal = journalOf(world);
    return Object.values(DELIVERIES).map((delivery) => judgeDelivered(world, journal, delivery));
  });
  const rows = Object.keys(DELIVERIES).map((name, at) => {
    const verdicts = worlds.flatMap((judgements) => judgements[at]?.verdicts ?? []);
    const onTime = worlds.flatMap(([first]) => first?.verdicts ?? []);
    return [
      name,
      `${verdicts.filter(({ alerts }) => alerts > 0).length}/${verdicts.length}`,
      verdicts.filter(({ alerts }, index) => alerts === 0 && onTime[index]?.alerts).length,
      verdicts.flatMap(({ silent }) => silent).length,
      worlds.flatMap((judgements) => judgements[at]?.falseAlerts ?? []).length,
    ];
  });
  page.heading(`Verdicts on ${seeds.length} simulated worlds`);
  page.table(columns('Delivery', 'Caught', 'Lost', 'Silent detectors', 'False alerts'), rows);
}

function writeCosts(page: TextPage): void {
  const world = simulate(COST_SEED, { past: 'hours', feed: 'heartbeats', identity: 'shared-credential' });
  const settings = settingsSchema.parse(world.config ?? {});
  const withLateness = (latenessMs: number): JournalEntry[] =>
    journalOf(world).map((entry) => (entry.kind === 'events' ? { ...entry, latenessMs } : entry));
  const [ordered, batched] = [withLateness(3 * SECOND_MS), withLateness(15 * MINUTE_MS)];
  const journals = {
    'ordered, on time': deliver(ordered, DELIVERIES['on time'], 'cost'),
    'late mode, on time': deliver(batched, DELIVERIES['on time'], 'cost'),
    'late mode, shuffled': deliver(batched, DELIVERIES.shuffled, 'cost'),
  };
  const events = ordered.flatMap((entry) => (entry.kind === 'events' ? entry.events : [])).length;
  // The modes take turns, so that a change in the machine's load affects them alike.
  const rounds = makeArray(COST_ROUNDS, () => Object.values(journals).map((journal) => costOf(journal, settings)));
  const rows = Object.keys(journals).map((name, at) => {
    const usual = (figure: keyof Cost): number => median(rounds.flatMap((costs) => costs[at]?.[figure] ?? []));
    const megabytes = [usual('heapBytes'), usual('stateBytes')].map((bytes) => (bytes / 1e6).toFixed(1));
    return [name, Math.round((1000 * usual('cpuMs')) / events), ...megabytes];
  });
  page.heading(`The engine's cost on ${events} simulated events`);
  page.table(columns('Mode', 'CPU µs an event', 'Heap MB', 'State MB'), rows);
}

const { only, worlds } = new Command('npm run late --')
  .description('Compares logs that come late with the same logs on time: the verdicts, and the cost.')
  .addOption(new Option('--only <part>', 'one of the two comparisons').choices(['verdicts', 'cost']))
  .addOption(new Option('--worlds <count>', 'how many worlds to judge').choices(['10', '60', '300']).default('60'))
  .parse()
  .opts<{ only?: string; worlds: string }>();

const page = new TextPage(process.stdout);
if (only !== 'cost')
  writeVerdicts(
    page,
    makeArray(Number(worlds), (index) => FIRST_SEED + index),
  );
if (only !== 'verdicts') writeCosts(page);
process.stdout.write(`${page}\n`);
