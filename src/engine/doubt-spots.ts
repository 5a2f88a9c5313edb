import type { DetectorBlindSpot, Doubt } from '../../model/detector.js';
import type { DetectorName } from '../../model/detector-settings.js';

/** The blind spot that each doubt makes, for as long as it lasts. */
export const DOUBT_SPOTS: Record<Doubt, DetectorBlindSpot & { detector: DetectorName }> = {
  'silent-feed': {
    detector: 'unclaimed-write',
    extent: 'blind',
    why: 'the control feed is silent or behind the log, so it is not known which writes have a claim',
    fix: "Check the feed's sender and its clock. If the feed is gone for good, take it out of the config.",
  },
  'forgotten-claims': {
    detector: 'unclaimed-write',
    extent: 'partly',
    why: "claims were dropped to stay in budget, or the log is older than forgetAfter, so their holders' writes are not judged",
    fix: 'End each run with run.end, and use one claim with {run} in place of one for each run.',
  },
  'forgotten-sanctions': {
    detector: 'unclaimed-write',
    extent: 'partly',
    why: 'sanctions were dropped to stay in budget, so writes there are not judged, and other detectors may alert there',
    fix: 'Use fewer and wider sanctions, or write them in the config.',
  },
  'forgotten-stops': {
    detector: 'resurrection',
    extent: 'partly',
    why: 'the oldest stops were dropped to stay in budget',
    fix: 'File the stops that still matter again.',
  },
  'forgotten-runs': {
    detector: 'unclaimed-write',
    extent: 'partly',
    why: 'runs were dropped to stay in budget, or the log is older than forgetAfter, so writes that may be theirs are not judged',
    fix: 'End each run with run.end, and give runs addresses of their own.',
  },
  'repeated-hour': {
    detector: 'unclaimed-write',
    extent: 'partly',
    why: 'some times may be in either pass of the hour that repeats in autumn, so their runs and claims are not known',
    fix: 'Log times in UTC, or with their offset.',
  },
  'late-log': {
    detector: 'relay',
    extent: 'partly',
    why: 'records have begun to come late, so handoffs from before that was seen may be missing; all reads are now kept for late writes',
    fix: 'Run spoor scan on the logs of the last day. If they are often late, set the store\'s "lateness" to 2m.',
  },
};
