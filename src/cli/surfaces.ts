import { UserError } from '../../model/errors.js';
import type { SurfaceRecord } from '../../model/records.js';
import { surfaceSearchTexts } from '../../model/surface-wording.js';
import { counted } from '../../model/wording.js';
import { matchesSearch } from '../server/api/http/filters.js';
import type { ApiClientFlags } from './definitions/flags.js';
import { writeBlindSpots } from './report/blind-spots.js';
import { writeSurface } from './report/surfaces.js';
import { type ScanFlags, scanWithProgress } from './scan-with-progress.js';
import { createApiClient, hasToken } from './shared/api-client.js';
import { print } from './shared/print.js';

type SurfaceFlags = ScanFlags & ApiClientFlags & { json?: boolean; search?: string; from?: string; to?: string };

export async function surfaces(logs: string[], flags: SurfaceFlags): Promise<void> {
  if ((flags.from ?? flags.to) !== undefined)
    return (await import('./history/period-surfaces.js')).surfacesOfPeriod(logs, flags);
  if (logs.length === 0) return daemonSurfaces(flags);
  const { result } = await scanWithProgress(logs, flags);
  const wanted = result.surfaces.filter((surface) => matchesSearch(flags.search, () => surfaceSearchTexts(surface)));
  print(flags, wanted, (page) => {
    const share = wanted.length < result.surfaces.length ? `${wanted.length} of ` : '';
    page.heading(`${share}${counted(result.surfaces.length, 'place')} where actors could meet, the riskiest first`);
    for (const surface of wanted) writeSurface(page, surface);
    writeBlindSpots(page, result);
  });
}

async function daemonSurfaces(flags: SurfaceFlags): Promise<void> {
  if (flags.control || flags.fleet) throw new UserError('--control and --fleet need logs to scan.');
  if (!hasToken(flags)) throw new UserError("name the logs to scan, or set SPOOR_TOKEN to list a daemon's inventory.");
  const wanted = await createApiClient(flags).getAll<SurfaceRecord>('/surfaces', { q: flags.search });
  print(flags, wanted, (page) => {
    page.heading(`${counted(wanted.length, 'place')} in the daemon's inventory, the riskiest first`);
    for (const surface of wanted) writeSurface(page, surface);
  });
}
