import { OPS, OUTCOMES } from '../../model/event.js';
import { type Action, type Format, type JsonObject, type ParseContext, Unreadable } from '../../model/format.js';
import { asFolder } from '../../model/path.js';
import { SECOND_MS } from '../../model/time.js';
import { countOf, isObject } from '../util/json.js';
import { addressOf } from './common/address.js';
import { jsonRecords } from './common/json-format.js';
import { present } from './common/text.js';

function isEventLine(json: JsonObject): boolean {
  return 'op' in json && ('path' in json || 'time' in json);
}

function textField(json: JsonObject, key: string): string | undefined {
  const value = json[key] ?? '';
  if (typeof value !== 'string' && typeof value !== 'number') throw new Unreadable(`"${key}" must be a string`);
  return String(value) || undefined;
}

function pathField(json: JsonObject, key: string): string | undefined {
  const path = textField(json, key);
  return path === undefined || path.startsWith('/') ? path : `/${path}`;
}

function choiceField<Choice extends string>(
  json: JsonObject,
  key: string,
  choices: readonly Choice[],
): Choice | undefined {
  const value = textField(json, key)?.trim().toLowerCase();
  const choice = choices.find((one) => one === value);
  if (value !== undefined && choice === undefined)
    throw new Unreadable(`"${key}" must be one of ${choices.join(', ')}`);
  return choice;
}

function flagField(json: JsonObject, key: string): true | undefined {
  return choiceField({ [key]: String(json[key] ?? '') }, key, ['true', 'false']) === 'true' || undefined;
}

function actionOfLine(json: JsonObject, context: ParseContext): Action {
  const op = choiceField(json, 'op', OPS);
  const path = pathField(json, 'path');
  if (op === undefined || path === undefined) throw new Unreadable('an event needs "time", "op" and "path"');
  const space = pathField(json, 'space');
  const run = present(textField(json, 'run'));
  return {
    time: context.timeOf(json.time),
    timeUnsure: json.timeUnsure === undefined ? undefined : flagField(json, 'timeUnsure'),
    store: textField(json, 'store'),
    principal: present(textField(json, 'principal')),
    unverified: flagField(json, 'unverified'),
    credential: textField(json, 'credential'),
    temporary: json.temporary === undefined ? undefined : flagField(json, 'temporary'),
    credentialTime: textField(json, 'credentialTime'),
    session: textField(json, 'session'),
    run,
    runUnverified: run === undefined ? undefined : flagField(json, 'runUnverified'),
    address: addressOf(textField(json, 'address')),
    op,
    path,
    to: pathField(json, 'to'),
    outcome: choiceField(json, 'outcome', OUTCOMES) ?? 'ok',
    bytes: countOf(json.bytes),
    pullThrough: flagField(json, 'pullThrough'),
    space: space && asFolder(space),
    // Filebeat describes itself under this key, in the JSON that it merges.
    agent: isObject(json.agent) ? undefined : textField(json, 'agent'),
    referer: textField(json, 'referer'),
    text: textField(json, 'text'),
    sharedId: textField(json, 'sharedId'),
  };
}

export const events: Format = {
  name: 'events',
  title: "spoor's own event lines",
  kind: 'any',
  latenessMs: 3 * SECOND_MS,
  tried: 'specification',
  turnOn: 'Write one JSON object a line, with at least time, op and path.',
  blindSpots: [],
  ...jsonRecords(isEventLine, (json, context) => [actionOfLine(json, context)]),
};
