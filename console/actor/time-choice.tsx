import type { VNode } from 'preact';
import { DAY_MS, HOUR_MS, toIso } from '../../model/time.js';
import type { ActorActivity } from '../../src/server/console/schemas.js';
import { Field, Options } from '../components/form.js';
import { formatDateTime } from '../format.js';
import { setQuery, timeParam } from '../route.js';

const RECENT = { hour: HOUR_MS, day: DAY_MS, week: 7 * DAY_MS };

interface Period {
  name: string;
  from: string;
  to: string;
}

function periodsOf({ incidents, recorded }: ActorActivity): Period[] {
  const ofIncidents = incidents.map(({ since, from, to }) => ({
    name: `The incident of ${formatDateTime(since)}`,
    from,
    to,
  }));
  if (!recorded) return ofIncidents;
  const recent = Object.entries(RECENT).map(([unit, ms]) => {
    return { name: `The last ${unit} on record`, from: toIso(Date.parse(recorded.to) - ms), to: recorded.to };
  });
  return [...ofIncidents.toReversed(), ...recent, { name: 'All that is on record', ...recorded }];
}

interface TimeChoiceProps {
  /** The last answer, which may be for another time while the chosen one loads. */
  activity: ActorActivity;
  query: URLSearchParams;
}

/** Chooses the time that an actor's page covers, and says what it leaves out. */
export function TimeChoice({ activity, query }: TimeChoiceProps): VNode {
  const { recorded } = activity;
  const endOf = (end: 'from' | 'to'): string => toIso(timeParam(query, end) ?? Date.parse(activity[end]));
  const [from, to] = [endOf('from'), endOf('to')];
  const periods = periodsOf(activity);
  const current = periods.findIndex((period) => period.from === from && period.to === to);
  const isPartial = recorded && (recorded.from < from || recorded.to > to);
  const submit = (form: HTMLFormElement): void => {
    const [start, end] = ['from', 'to'].map((name) => toIso(Date.parse(`${new FormData(form).get(name)}Z`))).sort();
    // The fields hold whole seconds, and the last one is meant to count.
    setQuery({ from: start, to: end?.replace('.000Z', '.999Z') });
  };
  return (
    <form
      class="time-choice"
      aria-label="Time"
      onSubmit={(event) => {
        event.preventDefault();
        submit(event.currentTarget);
      }}
    >
      <Field label="Time">
        <select
          value={current}
          onChange={({ currentTarget }) => {
            const period = periods[Number(currentTarget.value)];
            if (period) setQuery({ from: period.from, to: period.to });
          }}
        >
          {current < 0 && <option value={-1}>As given here</option>}
          <Options of={periods.map(({ name }, index) => [String(index), name])} />
        </select>
      </Field>
      <Field label="From, UTC">
        <input
          key={from}
          type="datetime-local"
          name="from"
          step={1}
          max="9999-12-31T23:59:59"
          required
          defaultValue={from.slice(0, 19)}
        />
      </Field>
      <Field label="To, UTC">
        <input
          key={to}
          type="datetime-local"
          name="to"
          step={1}
          max="9999-12-31T23:59:59"
          required
          defaultValue={to.slice(0, 19)}
        />
      </Field>
      <button type="submit">Show</button>
      <p class="quiet">
        This page covers {formatDateTime(from)} to {formatDateTime(to)} UTC.
        {isPartial &&
          ` It leaves out the rest of the record, which runs from ${formatDateTime(recorded.from)} to ${formatDateTime(recorded.to)}.`}
      </p>
    </form>
  );
}
