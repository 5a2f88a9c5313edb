import { ellipsize } from '../../../model/escape.js';
import type { SurfaceRecord } from '../../../model/records.js';
import { accountsOf, claimsInWords, lifetimeInWords } from '../../../model/surface-wording.js';
import { counted, listed, times } from '../../../model/wording.js';
import type { TableColumn, TextPage } from '../../util/text-page.js';

const MAX_PLACE_CHARS = 56;

const COLUMNS: TableColumn[] = [
  ...['Risk', 'Writers', 'Readers', 'Handoffs', 'Inherited'].map((title) => ({ title, isNumber: true })),
  { title: 'Surface' },
];

export function writeSurfaceTable(page: TextPage, surfaces: readonly SurfaceRecord[], max: number): void {
  page.heading(`Surfaces: ${counted(surfaces.length, 'place')} where actors could meet`);
  if (surfaces.length === 0) return;
  page.table(
    COLUMNS,
    surfaces.slice(0, max).map(({ risk, writers, readers, handoffs, inherited, store, prefix }) => {
      return [risk, writers, readers, handoffs, inherited, ellipsize(`${store}:${prefix}`, MAX_PLACE_CHARS)];
    }),
  );
  if (surfaces.length > max)
    page.field('', [`and ${surfaces.length - max} more; spoor surfaces describes them all`], { labelWidth: 0 });
}

function writersOf(surface: SurfaceRecord): string {
  const [accounts, verbs] = [accountsOf(surface), surface.verbs].map((names) => listed(names, names.length));
  return `${counted(surface.writers, 'actor')}, signed in as ${accounts}; by ${verbs}`;
}

function tracesOf(surface: SurfaceRecord): string {
  const { traces, standing } = surface;
  return `${counted(traces, 'write')}, ${counted(standing, 'entry', 'entries')} standing; ${lifetimeInWords(surface)}`;
}

export function writeSurface(page: TextPage, surface: SurfaceRecord): void {
  const { risk, store, prefix, readers, handoffs, inherited, listings } = surface;
  page.heading(`Risk ${risk}  ${store}:${prefix}`);
  if (surface.traces > 0) {
    page.field('Writers', [writersOf(surface)]);
    const listing = listings > 0 ? `listed ${times(listings)}` : 'never listed';
    page.field('Readers', [
      `${counted(readers, 'actor')}, ${counted(handoffs, 'handoff')} (${inherited.toLocaleString('en-US')} inherited); ${listing}`,
    ]);
    page.field('Traces', [tracesOf(surface)]);
    page.field('Claims', [claimsInWords(surface)]);
  }
  page.field('Why', [surface.reasons.join('; ')]);
}
