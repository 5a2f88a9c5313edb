import { isAtLeast } from '../../model/severity.js';
import type { OutputRoute } from './config.js';
import { incidentDataOf, isDigest, isEnding, type Message, storesOf } from './message.js';

/** An output that got a subject's opening gets its updates and its ending too, even if the route has changed. */
export function isRouted(message: Message, route: OutputRoute | undefined, wasTold: boolean): boolean {
  if (isDigest(message)) return route?.digest === true;
  if (!route || wasTold) return true;
  return !isEnding(message) && matches(message, route);
}

function matches(message: Message, route: OutputRoute): boolean {
  const incident = incidentDataOf(message);
  if (!incident && route.health !== undefined) return route.health;
  if (incident && (route.incidents === false || (incident.historical && route.historical === false))) return false;
  if (incident?.drill !== undefined && route.drills === false) return false;
  return (
    isAtLeast(message.data.severity, route.severity ?? 'info') &&
    overlaps(route.stores, storesOf(message)) &&
    overlaps(route.detectors, incident?.detectors ?? [])
  );
}

function overlaps(wanted: string[] | undefined, present: string[]): boolean {
  return wanted?.some((each) => present.includes(each)) ?? true;
}
