import type { Detector, DetectorBlindSpot } from '../../model/detector.js';
import { watchExchanges } from './exchanges.js';
import { watchLongNames } from './long-names.js';
import { correlateReturns, type ReturnHint } from './returns.js';
import { watchStops } from './stops.js';

const NO_STOPS: DetectorBlindSpot = {
  extent: 'partly',
  why: 'with no control feed it knows of wipes, but not of stopped runs or places',
  fix: 'Send run.start and stop records through the control feed.',
};

/**
 * Finds what should be gone: a stopped run that still acts, a stopped place that is written to, and a wiped board that
 * comes back, at the same path or elsewhere.
 */
export const resurrection: Detector<'resurrection', ReturnHint> = {
  name: 'resurrection',
  readsRevisions: true,
  watch: (context) => [...watchStops(context), watchLongNames(context), watchExchanges(context)],
  correlate: correlateReturns,
  blindSpots: ({ hasFeed }) => (hasFeed ? [] : [NO_STOPS]),
};
