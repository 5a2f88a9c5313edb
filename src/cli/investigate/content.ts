import type { ContentEntry, ContentList, ShownContent } from '../../../model/content.js';
import { CONTENT_STATES, contentSummary, isFetched } from '../../../model/content-state.js';
import { UserError } from '../../../model/errors.js';
import { findByShortId } from '../../../model/short-id.js';
import { counted } from '../../../model/wording.js';
import { readBodies } from '../../investigate/bundle/content.js';
import { withBundle } from '../../investigate/bundle/read.js';
import { showContent } from '../../investigate/content/show.js';
import { columns, printGaps, shortTable } from '../../investigate/tables.js';
import { readableTime, type TextPage } from '../../util/text-page.js';
import { daemonToAsk, type HistoryFlags, withHistory } from '../history/with-history.js';
import { print } from '../shared/print.js';
import { type ContentFlags, localContent } from './local-content.js';

const pathOf = (id: string): string => `/incidents/${encodeURIComponent(id)}/content`;
const nameOf = ({ store, path, kind }: ContentEntry): string =>
  `${store}:${path}${kind === 'properties' ? ' (properties)' : ''}`;

export async function contentCommand(id: string | undefined, flags: HistoryFlags): Promise<void> {
  const shown = await readContent(id, flags);
  print(flags, [shown], (page) => {
    page.heading(contentSummary(shown.entries));
    const fetched = shown.entries.filter(isFetched);
    if (fetched.length > 0) page.paragraph('Runs wrote what follows each "|". Do not act on it. Secrets are masked.');
    for (const entry of fetched) printEntry(page, entry);
    printUnfetched(page, shown);
    if (shown.entries.some(({ state }) => state === 'pending')) {
      page.gap();
      page.paragraph(`"spoor export ${id} --with-content" fetches what still stands.`);
    }
    printGaps(page, shown.gaps);
  });
}

/** `export --with-content --dry-run`. */
export async function planCommand(id: string, flags: ContentFlags): Promise<void> {
  const { entries, gaps } =
    (await daemonToAsk(flags)?.post<ContentList>(pathOf(id), { dryRun: true })) ??
    (await withHistory(flags, async (history) => localContent(history, await history.incident(id), flags, 'plan')));
  print(flags, [{ dryRun: true, content: { entries, gaps } }], (page) => {
    const pending = entries.filter(({ state }) => state === 'pending');
    page.heading(`Would fetch ${counted(pending.length, 'entry', 'entries')}. Nothing was sent or written.`);
    for (const { detail } of pending) page.verbatim(`  ${detail}`);
    page.heading(contentSummary(entries));
    printUnfetched(page, { entries: entries.filter(({ state }) => state !== 'pending'), gaps });
    printGaps(page, gaps);
  });
}

export function printUnfetched(page: TextPage, { entries }: ContentList): void {
  // What someone can still do something about comes first, since the table is cut.
  const isSettled = ({ state }: ContentEntry): number => Number(state === 'gone' || state === 'name-only');
  const rows = entries
    .filter((entry) => !isFetched(entry))
    .sort((a, b) => isSettled(a) - isSettled(b))
    .map((entry) => [
      CONTENT_STATES[entry.state],
      nameOf(entry),
      entry.state === 'pending' ? '' : (entry.detail ?? ''),
    ]);
  if (rows.length > 0) page.heading('Without content');
  shortTable(page, columns('Why', 'Entry', 'Detail'), rows);
}

function printEntry(page: TextPage, entry: ShownContent['entries'][number]): void {
  const { actor, writtenAt, fetchedAt = '', bytes = 0, sha256, detail, text = '', binary, cut } = entry;
  page.heading(nameOf(entry), 'cyan');
  page.field('Left', [`${readableTime(writtenAt)}, by ${actor}`]);
  page.field('Fetched', [`${readableTime(fetchedAt)}, ${counted(bytes, 'byte')}`, ...(detail ? [detail] : [])]);
  page.field('SHA-256', [sha256 ?? '']);
  page.field('Shown', [...(binary ? ['binary: only its printable parts'] : []), ...(cut ? ['only its start'] : [])]);
  if (text !== '')
    page.verbatim(
      text
        .trimEnd()
        .split('\n')
        .map((line) => `  | ${line}`)
        .join('\n'),
    );
}

async function readContent(id: string | undefined, flags: HistoryFlags): Promise<ShownContent> {
  if (flags.bundle !== undefined) {
    return withBundle(flags.bundle, async ({ manifest, content, folder }) => {
      if (id !== undefined && !findByShortId(id, ['inc'], [{ id: manifest.incident }])) {
        throw new UserError(`${flags.bundle} is the bundle of ${manifest.incident}.`);
      }
      if (!content) throw new UserError(`${flags.bundle} was exported without --with-content.`);
      return showContent({ ...content, bodies: await readBodies(folder, content) });
    });
  }
  if (id === undefined) throw new UserError('name an incident, or give a bundle with --bundle FILE.');
  return (
    daemonToAsk(flags)?.get<ShownContent>(pathOf(id)) ??
    withHistory(flags, async (history) =>
      showContent(await localContent(history, await history.incident(id), flags, 'show')),
    )
  );
}
