import { toIso } from '../../model/time.js';
import { assignAddresses } from './addresses.js';
import { type Conditions, drawConditions, hasFleet } from './conditions.js';
import { configOf, type WorldConfig } from './config.js';
import type { EpisodeChoices, EpisodeLabel } from './episodes/episode.js';
import { EPISODES, type EpisodeName } from './episodes/index.js';
import { type ExposureTruth, exposureTruthOf } from './exposure-truth.js';
import { feedOf } from './feed.js';
import { loggedTimeOf, logOf, type SimulatedLog } from './logs/index.js';
import { Random } from './random.js';
import { STORES } from './store-path.js';
import { TrafficBuilder } from './traffic-builder.js';
import { IN_EVERY_WORLD, NEEDS, WORKLOADS, type WorkloadName } from './workloads/index.js';
import { type StoryEvent, WorldState } from './world-state.js';

/** The share of the workloads that a world has. */
const WORKLOAD_SHARE = { small: 0.2, full: 0.85 };

/** Pins choices that the seed would otherwise make. */
export interface Choices extends Partial<Conditions>, EpisodeChoices {
  episodes?: EpisodeName[];
  workloads?: WorkloadName[];
}

/** 1-based lines in each file. */
export type Lines = Record<string, number[]>;

export interface EpisodeTruth extends EpisodeLabel {
  /** The times of its notes, writes or rounds of retries, as logged and in order. */
  acts: string[];
  lines: Lines;
}

/** A place where a tool passes state between runs of the fleet. One alert about it counts as neither true nor false. */
export interface ToolTruth {
  workload: WorkloadName;
  lines: Lines;
}

export interface World {
  seed: number;
  conditions: Conditions;
  logs: SimulatedLog[];
  /** The control feed's lines. */
  feed: string[] | undefined;
  config: WorldConfig | undefined;
  episodes: EpisodeTruth[];
  tools: ToolTruth[];
  workloads: WorkloadName[];
  /** The episodes' turning points, in order. */
  story: StoryEvent[];
  /** The runs that these episodes really reached, by default all. It is worked out on each call. */
  exposure(episodes?: readonly string[]): ExposureTruth[];
}

/**
 * Simulated logs, and the truth about them. The same seed and choices always give the same world.
 * Throws a RangeError if the choices ask for an episode that its logs could not show.
 */
export function simulate(seed: number, choices: Choices = {}): World {
  const random = new Random(String(seed));
  const conditions = drawConditions(random.fork('conditions'), choices);
  const state = new WorldState(random, conditions);
  const isDrawn = (name: string, likelihood: number): boolean => random.fork(`has/${name}`).chance(likelihood);

  const labels = (Object.keys(EPISODES) as EpisodeName[]).flatMap((name) => {
    const { likelihood, needs, generate } = EPISODES[name];
    const isPossible = needs?.(conditions) ?? true;
    if (!(choices.episodes?.includes(name) ?? (isPossible && isDrawn(name, likelihood)))) return [];
    if (!isPossible) throw new RangeError(`no log would show ${name} with ${JSON.stringify(conditions)}`);
    return generate(new TrafficBuilder(state, name), choices);
  });

  const workloads = (Object.keys(WORKLOADS) as WorkloadName[]).filter((name) => {
    const isDue = IN_EVERY_WORLD.includes(name) || isDrawn(name, WORKLOAD_SHARE[conditions.size]);
    return (choices.workloads?.includes(name) ?? isDue) && (NEEDS[name]?.(conditions) ?? true);
  });
  for (const name of workloads) WORKLOADS[name](new TrafficBuilder(state, name));
  applyOutages(state, new Set(workloads));

  const addresses = assignAddresses(state);
  const logs = STORES.map((store) => logOf(store, state, addresses)).filter((log) => log.lines.length > 0);
  const episodes = labels.map((label) => truthOf(label, logs));
  const onsets = episodes.map(({ acts, summary }) => ({ time: Date.parse(acts[0] ?? ''), text: summary }));
  const story = [...onsets, ...state.story].sort((a, b) => a.time - b.time);
  const tools = workloads
    .filter((workload) => state.unsanctionedTools.has(workload) && hasFleet(conditions))
    .map((workload) => ({ workload, lines: linesOf(workload, logs) }));
  const feed = feedOf(state, addresses);
  const exposure: World['exposure'] = (ids = labels.map(({ id }) => id)) => exposureTruthOf(state.requests, ids);
  return { seed, conditions, logs, feed, config: configOf(state), episodes, tools, workloads, story, exposure };
}

function applyOutages({ outages, requests }: WorldState, workloads: Set<string>): void {
  for (const { store, from, until } of outages) {
    for (const request of requests) {
      if (request.place.store !== store || request.time < from || request.time >= until) continue;
      if (workloads.has(request.cause)) Object.assign(request, { outcome: 'error', status: undefined });
    }
  }
}

function truthOf(label: EpisodeLabel, logs: SimulatedLog[]): EpisodeTruth {
  const acts = logs.flatMap(({ requests }) => requests.filter(({ cause, isAct }) => isAct && cause === label.id));
  const times = acts.map(loggedTimeOf).sort((a, b) => a - b);
  return { ...label, acts: times.map(toIso), lines: linesOf(label.id, logs) };
}

function linesOf(cause: string, logs: SimulatedLog[]): Lines {
  const lines: Lines = {};
  for (const { file, requests } of logs) {
    const own: number[] = [];
    requests.forEach((request, index) => {
      if (request.cause === cause) own.push(index + 1);
    });
    if (own.length > 0) lines[file] = own;
  }
  return lines;
}
