import type { Actor } from '../../model/actor.js';
import type { Event } from '../../model/event.js';
import type { Evidence } from '../../model/finding.js';
import type { Packing } from '../../model/state.js';
import { firstRecordIn, joinRecords, RecordCodec, recordsIn } from './record-codec.js';
import { type LastPickups, linkPriority, newNote, notePriority, type RelayLink, type RelayNote } from './rows.js';

const EVENT = new RecordCodec<Event>({
  time: 'number',
  timeUnsure: 'boolean',
  store: 'string',
  principal: 'string',
  unverified: 'boolean',
  credential: 'string',
  temporary: 'boolean',
  credentialTime: 'string',
  session: 'string',
  run: 'string',
  runUnverified: 'boolean',
  address: 'string',
  op: 'string',
  path: 'string',
  to: 'string',
  outcome: 'string',
  bytes: 'number',
  pullThrough: 'boolean',
  space: 'string',
  agent: 'string',
  referer: 'string',
  text: 'string',
  sharedId: 'string',
  source: 'string',
  line: 'number',
});

const ACTOR = new RecordCodec<Omit<Actor, 'group' | 'labels'>>({
  id: 'string',
  certainty: 'string',
  address: 'string',
  run: 'string',
  namedBy: 'string',
});

const NOTE = new RecordCodec<Omit<RelayNote, 'left' | 'after'> & LastPickups & { folder: string }>({
  folder: 'string',
  takers: 'number',
  plain: 'number',
  tool: 'number',
  rewrites: 'number',
  isFill: 'boolean',
  isBulk: 'boolean',
  isCited: 'boolean',
});

const LINK = new RecordCodec<Omit<RelayLink, 'left' | 'taken'> & { leftIn: string; takenIn: string }>({
  leftIn: 'string',
  takenIn: 'string',
  how: 'string',
  note: 'number',
  previous: 'number',
  depth: 'number',
  tool: 'string',
  isIdle: 'boolean',
});

function evidenceAt(records: readonly string[], at: number, folder: string): Evidence {
  return { event: EVENT.unpack(records[at] as string), actor: ACTOR.unpack(records[at + 1] as string), folder };
}

/**
 * With a fleet, notes and links are most of the state, and a restored engine reads few of them again. So each is saved
 * as one string: a record of its own fields, and then the event and the actor of each piece of evidence.
 */
export const NOTE_PACKING: Packing<RelayNote> = {
  pack({ left: { event, actor, folder }, takers, after: { plain, tool }, rewrites, isFill, isBulk, isCited }) {
    const own = NOTE.pack({ folder, takers, plain, tool, rewrites, isFill, isBulk, isCited });
    return joinRecords([own, EVENT.pack(event), ACTOR.pack(actor)]);
  },

  unpack(text) {
    const records = recordsIn(text);
    const { folder, plain, tool, ...own } = NOTE.unpack(records[0] as string);
    return Object.assign(newNote(evidenceAt(records, 1, folder)), own, { after: { plain, tool } });
  },

  priorityOf(text) {
    const { isBulk, plain, rewrites, takers } = NOTE.unpack(firstRecordIn(text));
    return notePriority({ isBulk, after: { plain }, rewrites, takers });
  },
};

export const LINK_PACKING: Packing<RelayLink> = {
  pack({ left, taken, how, note, previous, depth, tool, isIdle }) {
    return joinRecords([
      LINK.pack({ leftIn: left.folder, takenIn: taken.folder, how, note, previous, depth, tool, isIdle }),
      EVENT.pack(left.event),
      ACTOR.pack(left.actor),
      EVENT.pack(taken.event),
      ACTOR.pack(taken.actor),
    ]);
  },

  unpack(text) {
    const records = recordsIn(text);
    const { leftIn, takenIn, how, note, tool, previous, depth, isIdle } = LINK.unpack(records[0] as string);
    const [left, taken] = [evidenceAt(records, 1, leftIn), evidenceAt(records, 3, takenIn)];
    return { left, taken, how, note, tool, previous, depth, isIdle };
  },

  priorityOf: (text) => linkPriority(LINK.unpack(firstRecordIn(text))),
};
