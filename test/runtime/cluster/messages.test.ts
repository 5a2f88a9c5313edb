import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { defaultSettings } from '../../../model/settings.js';
import { CorrelateStage } from '../../../src/engine/correlate-stage.js';
import { ShardStage } from '../../../src/engine/shard-stage.js';
import { decodeMessage, encodeInChunks, encodeMessage } from '../../../src/runtime/cluster/messages/envelope.js';
import { eventsMessageSchema, signalsMessageSchema } from '../../../src/runtime/cluster/messages/message-schemas.js';

const reasonFor = (text) => decodeMessage(Buffer.from(text), eventsMessageSchema).reason;
const event = { time: 0, store: 'dav', op: 'read', path: '/a', outcome: 'ok', source: 'dav.log', line: 1 };

it('cuts a long list into messages that any broker takes, and leaves out only what could never fit', () => {
  const items = [...Array(3000).fill('x'.repeat(1000)), 'y'.repeat(9 * 2 ** 20), 'z'];
  const leftOut = [];
  const values = encodeInChunks(items, {
    bodyOf: (part, from) => ({ part, from }),
    onTooLarge: (item) => leftOut.push(item[0]),
  });
  const bodies = values.map((value) => JSON.parse(value));
  expect(Math.max(...values.map(({ length }) => length))).toBeLessThan(2 ** 20);
  expect(bodies.flatMap(({ part }) => part)).toEqual(items.filter((item) => item[0] !== 'y'));
  expect(bodies.at(-1).from).toBe(3001);
  expect(leftOut).toEqual(['y']);
});

it('cuts a list at a given length', () => {
  const values = encodeInChunks([...'abcde'], { bodyOf: (part, from) => ({ part, from }), maxItems: 2 });
  expect(values.map((value) => JSON.parse(value)).map(({ part, from }) => `${from}${part}`)).toEqual([
    '0a,b',
    '2c,d',
    '4e',
  ]);
});

describe('a message that cannot be read', () => {
  it.each([
    ['soup', 'it is not JSON'],
    ['null', 'it has no format version'],
    ['{"format":2,"entries":[]}', 'upgrade workers first'],
    ['{"format":1}', 'entries:'],
    ['{"format":1,"entries":[{"kind":"settings","settings":{}}]}', 'expected settings'],
    [
      `${encodeMessage({ entries: [{ kind: 'events', latenessMs: 0, events: [{ ...event, time: 1e300 }] }] })}`,
      'events.0.time',
    ],
  ])('gives its reason: %s', (text, reason) => expect(reasonFor(text)).toContain(reason));

  it('never throws', () => {
    fc.assert(
      fc.property(fc.dictionary(fc.constantFrom('entries', 'kind', 'entry', 'signalled'), fc.jsonValue()), (body) => {
        for (const schema of [eventsMessageSchema, signalsMessageSchema]) {
          expect(Object.keys(decodeMessage(encodeMessage(body), schema))).toHaveLength(1);
        }
      }),
      { seed: 20260304, numRuns: 200 },
    );
  });
});

describe('the committed samples of format 1, which are never rewritten', () => {
  const bodiesIn = (name, schema) =>
    readFileSync(new URL(`samples/1/${name}.jsonl`, import.meta.url), 'utf8')
      .trim()
      .split('\n')
      .map((line) => decodeMessage(Buffer.from(line), schema).body);

  it('give a shard its settings, control records, events and ticks', () => {
    const entries = bodiesIn('events', eventsMessageSchema).flatMap((body) => body.entries);
    const signs = new Set();
    const send = (signals) => signals.map(({ sign }) => signs.add(sign?.detector));
    const shard = new ShardStage(defaultSettings(), undefined, { send });
    for (const entry of entries) shard.take(entry);
    expect([...new Set(entries.map(({ kind }) => kind))].sort()).toEqual(['control', 'events', 'settings', 'tick']);
    expect(signs).toContain('marker');
  });

  it('give the correlate stage an incident and its triage', () => {
    const bodies = bodiesIn('signals', signalsMessageSchema);
    const stage = new CorrelateStage(defaultSettings());
    for (const body of bodies) {
      if (body.kind === 'report') stage.takeReport({ ...body, entry: 0 });
      stage.release();
      stage.take(body.entry ?? body);
    }
    expect([...new Set(bodies.map(({ kind }) => kind))].sort()).toEqual(['report', 'resend', 'settings', 'triage']);
    expect(stage.takeAlerts().map(({ type }) => type)).toEqual(
      expect.arrayContaining(['incident.opened', 'incident.resolved']),
    );
  });
});
