import type { ListedSilence } from './triage.js';
import { counted } from './wording.js';

/** "3 findings in 1 incident" */
export function matchesInWords({ findings, incidents }: NonNullable<ListedSilence['matches']>): string {
  return findings === 0 ? 'nothing yet' : `${counted(findings, 'finding')} in ${counted(incidents.length, 'incident')}`;
}
