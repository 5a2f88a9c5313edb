import { useEffect, useLayoutEffect, useState } from 'preact/hooks';
import type { IncidentRef } from '../../src/server/api/schemas/incidents.js';
import { currentEntry } from '../place.js';

/** The queue as the analyst last saw it. Its order holds while they step through it, whatever they close on the way. */
interface LastQueue {
  href: string;
  entry: string;
  ids: string[];
  /** The one of its incidents that was opened last. */
  opened?: string;
}

let last: LastQueue | undefined;

export const lastQueue = (): LastQueue | undefined => last;

export function markOpened(id: string): void {
  if (last?.ids.includes(id)) last.opened = id;
}

export const rowLinks = (): HTMLElement[] => [...document.querySelectorAll<HTMLElement>('.queue h2 a')];

/** Focuses the row of the incident that was opened or, if that has left the list, of the next one. */
function focusOpened({ ids, opened }: LastQueue): void {
  if (opened === undefined) return;
  const links = new Map(rowLinks().map((link) => [link.dataset.id, link]));
  links.get(ids.slice(ids.indexOf(opened)).find((id) => links.has(id)))?.focus();
}

/** Remembers the queue that is shown, and on a return to it goes on from where the analyst was. */
export function useLastQueue(refs: IncidentRef[] | undefined): void {
  const [before] = useState(() => (last?.entry === currentEntry() ? last : undefined));
  const isLoaded = refs !== undefined;
  useEffect(() => {
    if (isLoaded && before) focusOpened(before);
  }, [isLoaded]);
  useLayoutEffect(() => {
    last = { href: location.hash || '#/incidents', entry: currentEntry(), ids: refs?.map(({ id }) => id) ?? [] };
  }, [refs]);
}
