import { counted } from './wording.js';

/** What became of an entry, with the words that people are shown. */
export const CONTENT_STATES = {
  fetched: 'fetched',
  pending: 'not fetched yet',
  'name-only': 'only a name',
  gone: 'gone',
  refused: 'refused',
  'too-large': 'too large',
  'over-limit': 'over the limit',
  'unsafe-name': 'unsafe name',
  unnamed: 'name not logged',
  'no-access': 'no access',
  failed: 'failed',
} as const;
export type ContentState = keyof typeof CONTENT_STATES;

type WithState = { state: ContentState };

export const isFetched = ({ state }: WithState): boolean => state === 'fetched';

/** "12 entries: 9 fetched, 2 gone, 1 too large". */
export function contentSummary(entries: readonly WithState[]): string {
  const parts = Object.entries(CONTENT_STATES).flatMap(([state, words]) => {
    const { length } = entries.filter((entry) => entry.state === state);
    return length > 0 ? `${length.toLocaleString('en-US')} ${words}` : [];
  });
  return `${counted(entries.length, 'entry', 'entries')}${parts.length > 0 ? `: ${parts.join(', ')}` : ''}`;
}
