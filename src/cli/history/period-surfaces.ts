import { periodInWords } from '../../../model/change-wording.js';
import type { Period } from '../../../model/period.js';
import type { SurfaceRecord } from '../../../model/records.js';
import { surfaceSearchTexts } from '../../../model/surface-wording.js';
import { counted } from '../../../model/wording.js';
import { type PeriodSurfaces, periodSurfaces } from '../../archive/query/period/read-period.js';
import { isoWindow, parseWindow } from '../../archive/query/window.js';
import { printGaps } from '../../investigate/tables.js';
import { matchesSearch } from '../../server/api/http/filters.js';
import type { Page } from '../../server/api/schemas/common.js';
import { writeSurface } from '../report/surfaces.js';
import type { ScanFlags } from '../scan-with-progress.js';
import type { ApiClient } from '../shared/api-client.js';
import { print } from '../shared/print.js';
import { warn } from '../shared/warn.js';
import type { HistoryFlags } from './with-history.js';
import { daemonFor, withRecord } from './with-record.js';

async function askDaemon(daemon: ApiClient, query: Record<string, string | undefined>): Promise<PeriodSurfaces> {
  const surfaces: SurfaceRecord[] = [];
  for (let cursor: string | undefined; ; ) {
    const page = await daemon.get<Page<SurfaceRecord> & { period: Period }>('/surfaces', {
      ...query,
      limit: '500',
      cursor,
    });
    surfaces.push(...page.items);
    if (page.next === null) return { surfaces, period: page.period };
    cursor = page.next;
  }
}

/** `spoor surfaces` with `--from` or `--to`. */
export async function surfacesOfPeriod(
  logs: string[],
  flags: ScanFlags & HistoryFlags & { search?: string },
): Promise<void> {
  const window = parseWindow(flags);
  const daemon = daemonFor(logs, flags);
  const { surfaces, period } = await (daemon
    ? askDaemon(daemon, isoWindow(window))
    : withRecord(logs, flags, (history, facts) => periodSurfaces({ ...facts, ...window }, history)));
  const wanted = surfaces.filter((surface) => matchesSearch(flags.search, () => surfaceSearchTexts(surface)));
  if (flags.json) warn(...period.gaps);
  print(flags, wanted, (page) => {
    const share = wanted.length < surfaces.length ? `${wanted.length} of ` : '';
    page.heading(`${share}${counted(surfaces.length, 'place')} where actors could meet, the riskiest first`);
    page.paragraph(`From ${periodInWords(period)}.`, 'dim');
    printGaps(page, period.gaps);
    for (const surface of wanted) writeSurface(page, surface);
  });
}
