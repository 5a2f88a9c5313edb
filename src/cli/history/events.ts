import { UserError } from '../../../model/errors.js';
import { escapeControls, safeJson } from '../../../model/escape.js';
import { OPS, OUTCOMES } from '../../../model/event.js';
import { eventInWords } from '../../../model/pivot-wording.js';
import { eventRecord } from '../../../model/records.js';
import type { EventQuery, LoggedEvent } from '../../archive/query/history.js';
import { typedPlace } from '../../archive/query/place-filter.js';
import { parseWindow } from '../../archive/query/window.js';
import { warn } from '../shared/warn.js';
import { type HistoryFlags, withHistory } from './with-history.js';

const WRITE_BUFFER_CHARS = 64 * 1024;

interface EventsFlags extends HistoryFlags {
  store?: string[];
  path?: string[];
  contains?: string;
  actor?: string;
  op?: string[];
  outcome?: string[];
  limit?: string;
  logged?: boolean;
}

function parseChoices<Name extends string>(
  flag: string,
  given: string[] | undefined,
  all: readonly Name[],
): Name[] | undefined {
  return given
    ?.flatMap((names) => names.split(','))
    .map((text) => {
      const name = all.find((each) => each === text.trim().toLowerCase());
      if (!name) throw new UserError(`${flag} ${text}: expected one of ${all.join(', ')}`);
      return name;
    });
}

function queryOf(flags: EventsFlags): EventQuery {
  const { store: stores = [undefined], path: paths = ['/'], actor, contains } = flags;
  return {
    ...parseWindow(flags),
    actor,
    contains,
    places: stores.flatMap((store) => paths.map((path) => typedPlace(path, store))),
    ops: parseChoices('--op', flags.op, OPS),
    outcomes: parseChoices('--outcome', flags.outcome, OUTCOMES),
  };
}

const formatEvent = (event: LoggedEvent): string => escapeControls(eventInWords(eventRecord(event)));

/** Formats events as their original log lines. A line that produced several events is printed only once. */
function loggedLineFormatter(): (event: LoggedEvent) => string | undefined {
  let previous: LoggedEvent | undefined;
  return (event) => {
    const { source, line, logged } = event;
    const isRepeat =
      logged !== undefined && previous?.logged === logged && previous.line === line && previous.source === source;
    previous = event;
    return isRepeat ? undefined : (logged?.split('\n').map(escapeControls).join('\n') ?? formatEvent(event));
  };
}

export async function events(flags: EventsFlags): Promise<void> {
  const query = queryOf(flags);
  const limit = flags.limit === undefined ? Number.POSITIVE_INFINITY : Number(flags.limit);
  if (flags.limit !== undefined && !/^[1-9]\d*$/.test(flags.limit)) {
    throw new UserError(`--limit ${flags.limit}: expected a whole number from 1`);
  }
  const jsonOf = (event: LoggedEvent): string => safeJson(eventRecord(event));
  const textOf = flags.json ? jsonOf : flags.logged ? loggedLineFormatter() : formatEvent;
  let [count, text] = [0, ''];
  const { gaps, isTruncated } = await withHistory(flags, (history) =>
    history.events(query, (event) => {
      const line = textOf(event);
      if (line !== undefined) text += `${line}\n`;
      if (text.length >= WRITE_BUFFER_CHARS) {
        process.stdout.write(text);
        text = '';
      }
      return ++count < limit;
    }),
  );
  process.stdout.write(text);
  warn(...gaps);
  if (isTruncated) warn(`Stopped at the limit of ${limit}.`);
  else if (count === 0) warn('No event matches.');
}
