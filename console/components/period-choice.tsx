import type { VNode } from 'preact';
import { DAY_MS, toIso } from '../../model/time.js';
import type { Status } from '../../src/server/api/schemas/status.js';
import type { ConsoleInfo } from '../../src/server/console/schemas.js';
import { useApi } from '../api.js';
import { setQuery, timeParam, type UrlQuery } from '../route.js';
import { Field, Options } from './form.js';
import { Notice } from './states.js';

const DAYS: [days: string, name: string][] = [
  ['1', 'The last day'],
  ['7', 'The last 7 days'],
  ['30', 'The last 30 days'],
];

/** The ends of the period in the URL, as the API takes them. */
export function periodIn(query: URLSearchParams): UrlQuery {
  const [from, to] = ['from', 'to'].map((end) => timeParam(query, end));
  return { from: from === undefined ? undefined : toIso(from), to: to === undefined ? undefined : toIso(to) };
}

/** Chooses a page's period. `usual` names what the page shows with none. */
export function PeriodChoice({ query, usual }: { query: URLSearchParams; usual: string }): VNode {
  const isLive = useApi<ConsoleInfo>('/console', {}).data?.data === 'live';
  const stores = Object.values(useApi<Status>('/status', {}).data?.stores ?? {});
  const period = periodIn(query);
  const { from, to } = period;
  const days = from && to && String((Date.parse(to) - Date.parse(from) + 1) / DAY_MS);
  const preset = query.get('days') === days ? days : undefined;
  const current = (from ?? to) === undefined ? '' : (preset ?? 'given');
  const choose = (chosen: string): void => {
    // Finished logs have no present, so their last days are meant.
    const ends = stores.flatMap(({ lastEventAt }) => (lastEventAt ? Date.parse(lastEventAt) : []));
    const end = isLive || ends.length === 0 ? Date.now() : Math.max(...ends);
    const ofDays = { from: toIso(end - Number(chosen) * DAY_MS + 1), to: toIso(end) };
    setQuery({ from: undefined, to: undefined, ...(chosen && ofDays), days: chosen });
  };
  const submit = (form: HTMLFormElement): void => {
    const [start, end] = ['from', 'to'].map((name) => toIso(Date.parse(`${new FormData(form).get(name)}Z`))).sort();
    // The fields hold whole minutes, and the last one is meant to count.
    setQuery({ from: start, to: end?.replace('00.000Z', '59.999Z'), days: undefined });
  };
  return (
    <form
      class="time-choice"
      aria-label="Period"
      onSubmit={(event) => {
        event.preventDefault();
        submit(event.currentTarget);
      }}
    >
      <Field label="Period">
        <select value={current} onChange={({ currentTarget }) => choose(currentTarget.value)}>
          {current === 'given' && <option value="given">As given here</option>}
          <Options of={[['', usual], ...DAYS]} />
        </select>
      </Field>
      {Object.entries({ from: 'From, UTC', to: 'To, UTC' }).map(([end, label]) => (
        <Field key={`${end} ${period[end]}`} label={label}>
          <input
            type="datetime-local"
            name={end}
            max="9999-12-31T23:59"
            required
            defaultValue={period[end]?.slice(0, 16)}
          />
        </Field>
      ))}
      <button type="submit">Show</button>
    </form>
  );
}

export function Gaps({ gaps }: { gaps: readonly string[] }): VNode {
  return (
    <>
      {gaps.map((gap) => (
        <Notice key={gap}>{gap}</Notice>
      ))}
    </>
  );
}
