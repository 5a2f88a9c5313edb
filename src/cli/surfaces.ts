import { surfaceSearchTexts } from '../../model/surface-wording.js';
import { counted } from '../../model/wording.js';
import { matchesSearch } from '../server/api/http/filters.js';
import { writeBlindSpots } from './report/blind-spots.js';
import { writeSurface } from './report/surfaces.js';
import { type ScanFlags, scanWithProgress } from './scan-with-progress.js';
import { print } from './shared/print.js';

export async function surfaces(logs: string[], flags: ScanFlags & { json?: boolean; search?: string }): Promise<void> {
  const { result } = await scanWithProgress(logs, flags);
  const wanted = result.surfaces.filter((surface) => matchesSearch(flags.search, () => surfaceSearchTexts(surface)));
  print(flags, wanted, (page) => {
    const share = wanted.length < result.surfaces.length ? `${wanted.length} of ` : '';
    page.heading(`${share}${counted(result.surfaces.length, 'place')} where actors could meet, the riskiest first`);
    for (const surface of wanted) writeSurface(page, surface);
    writeBlindSpots(page, result);
  });
}
