import type { BuiltInName } from '../../../model/detector-settings.js';
import type { IncidentData } from '../message.js';

/** In order of precedence: an incident is explained by the first of these detectors that saw it. */
const MEANINGS: Record<BuiltInName, string> = {
  marker: 'Runs or clients that should be separate appear to be passing each other messages through a shared store.',
  relay:
    'Runs that should work alone, or other clients, are taking what another left in a shared store and leaving more for the next.',
  resurrection: 'Something that was stopped, a run or a place in a shared store, is active again.',
  'unclaimed-write': 'Runs or clients left or used something in a shared store that they were not cleared for.',
  'synchronized-retries':
    'Separate runs or clients keep retrying the same things at the same moments, as if on a signal.',
  'coordination-ratio': 'Runs are exchanging more and more through a shared store, and finishing little work.',
  'fan-out': 'Unusually many new runs or clients are meeting at one place in a shared store.',
};

const RELAY_SIGNS = ['relayed', 'relayed-across', 'pages-by-turns'];
const TOOL_SIGNS = ['tool-protocol', 'picked-up'];

const HEALTH_ADVICE: Partial<Record<string, string>> = {
  silent: 'Check that the server is up and still writes or sends this log.',
  backlog: "Check the daemon's processor and disk, and whether the store's traffic has jumped.",
  unparsed: 'The format of the log may have changed. The status has samples of the rejected lines.',
  blind: 'No detector sees this log. Check that it is the access log, and its format and rules in the config.',
  open: 'Runs could leave messages here. Close these ways on the server, or list them in access.accept. "spoor ways" has the details.',
  reopened:
    'The teardown does not hold. Close these ways on the server, look for what was left there, and run "spoor probe".',
  unprobed:
    'Check that the store is up, and the URL, folders and credentials in its access. "spoor probe" shows each answer.',
  unfetched: 'Check that the store is up and that access.owner may read. Then run "spoor export ID --with-content".',
  leftover: 'These entries are harmless. Delete them, or give access.owner a credential that may.',
  unreadable: 'Check that the source exists and that spoor may read it. "spoor check" tries it.',
  doubled: 'Change the config as said above, and reload it.',
  late: "Check the clocks of the store's servers, or raise the store's lateness.",
  clock: 'Find the host with the wrong clock or time zone. spoor goes on by the time of the other records.',
  undelivered:
    'Mend the receiver or its config. "spoor outputs pending" lists what waits, and "spoor outputs failed" what must be sent again.',
  unattributed: 'Until this is mended, runs are told apart by account and address alone. See docs/kubernetes.md.',
  reload: 'Fix the config and reload it. Until then, none of its changes is in force.',
  unjudged: 'Until this ends, a lack of alerts there proves nothing. The Stores page lists the blind spots.',
  overfull: 'Look for a flood of writes. If the traffic is normal, spread it over more shards of a cluster.',
  uncollected: 'Start the collector, or look in its log for why it ended.',
  stalled: 'Check that the workers run, and that they reach Kafka and Redis.',
  rebuilt: 'Make Redis keep its data on disk, and make the lost tokens again.',
  drill: 'Mend the stage that is named above, and run "spoor drill" again. This ends when a drill passes.',
  faulty: "Report this as a fault in spoor, with the store's faults from the status.",
};

/** What an incident means, in words that need no knowledge of spoor. */
export function meaningOf({ detectors, signs, test, drill }: IncidentData, type: string): string {
  if (drill)
    return 'This is a drill: spoor itself wrote these notes, to show that a board would alert. Nothing is wrong.';
  if (test) return 'This is a made-up incident from "spoor outputs test". Nothing is wrong.';
  if (type === 'incident.returned') return 'A place where separate runs passed messages was torn down, and is back.';
  if (signs.includes('tool-protocol') && signs.every((sign) => TOOL_SIGNS.includes(sign))) {
    return 'Runs that should work alone share state through a known tool. That may well be intended.';
  }
  // The relay detector also reports single pick-ups. They appear in many incidents and explain none of them.
  const isRelay = signs.some((sign) => RELAY_SIGNS.includes(sign));
  const candidates = detectors.filter((name) => name !== 'relay' || isRelay);
  const [, meaning] = Object.entries(MEANINGS).find(([name]) => candidates.some((each) => each === name)) ?? [];
  return meaning ?? 'Runs or clients are using a shared store in an unusual way.';
}

export function healthAdvice(problem = ''): string {
  return HEALTH_ADVICE[problem] ?? "Look at the daemon's log and status.";
}
