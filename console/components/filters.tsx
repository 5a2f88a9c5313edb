import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { DEFAULT_TUNING } from '../../model/detector-settings.js';
import type { Status } from '../../src/server/api/schemas/status.js';
import type { People } from '../../src/server/api/schemas/triage.js';
import { SLOW_POLL_MS, useApi } from '../api.js';
import { setQuery } from '../route.js';
import { Options } from './form.js';

const TYPING_MS = 250;

const DETECTORS: Record<keyof typeof DEFAULT_TUNING, string> = {
  marker: 'Messages in names',
  'unclaimed-write': 'Unclaimed writes',
  relay: 'Relay between runs',
  resurrection: 'Back after a stop',
  'synchronized-retries': 'Retries in lockstep',
  'fan-out': 'Rising fan-out',
  'coordination-ratio': 'Talk outgrowing work',
};

export const DETECTOR_CHOICES: [string, string][] = [['', 'Any detector'], ...Object.entries(DETECTORS)];

interface FilterProps {
  /** The query parameter in the URL that holds the filter's value. */
  name: string;
  label: string;
  query: URLSearchParams;
}

export function Filter({ name, label, query, choices }: FilterProps & { choices: [string, string][] }): VNode {
  const value = query.get(name) ?? '';
  // A shared link may filter by a value that is not among the choices. It is added, so that the filter is visible.
  const unknown: [string, string][] = choices.some(([each]) => each === value) ? [] : [[value, value]];
  return (
    <select aria-label={label} value={value} onChange={(event) => setQuery({ [name]: event.currentTarget.value })}>
      <Options of={[...choices, ...unknown]} />
    </select>
  );
}

export function useStoreChoices(): [string, string][] {
  return Object.keys(useApi<Status>('/status', {}).data?.stores ?? {}).map((store) => [store, store]);
}

export function usePeople(): People {
  return useApi<People>('/people', { pollMs: SLOW_POLL_MS }).data ?? { assignees: [], authors: [] };
}

export function StoreFilter({ query }: { query: URLSearchParams }): VNode {
  return <Filter name="store" label="Store" query={query} choices={[['', 'Any store'], ...useStoreChoices()]} />;
}

export function Search({ name, label, query }: FilterProps): VNode {
  const linked = query.get(name) ?? '';
  const [typed, setTyped] = useState<string>();
  const timer = useRef<ReturnType<typeof setTimeout>>(undefined);
  useEffect(() => () => clearTimeout(timer.current), []);
  const type = (text: string): void => {
    setTyped(text);
    clearTimeout(timer.current);
    timer.current = setTimeout(() => {
      setQuery({ [name]: text });
      setTyped(undefined);
    }, TYPING_MS);
  };
  return (
    <input
      type="search"
      aria-label={label}
      placeholder={label}
      value={typed ?? linked}
      onInput={(event) => type(event.currentTarget.value)}
    />
  );
}
