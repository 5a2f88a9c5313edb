import { describe, expect, test } from 'vitest';
import { LINK_PACKING, NOTE_PACKING } from '../../../detectors/relay/packing.js';
import { linkPriority, newNote, notePriority } from '../../../detectors/relay/rows.js';

const event = {
  time: 1772618400250,
  store: 'dav',
  op: 'write',
  path: '/pub/a b.md',
  outcome: 'ok',
  source: '',
  line: 7,
};
const actor = { id: '192.0.2.1', certainty: 'address', address: '192.0.2.1' };
const left = { event, actor, folder: '/pub/' };
const taken = {
  event: { line: 9, bytes: 0, unverified: true, text: 'tulpen "gelb"\n花', ...event, op: 'read', agent: undefined },
  actor: { id: 'g-1#2', certainty: 'run', run: 'g-1', namedBy: 'client' },
  folder: '/',
};
const link = { left, taken, how: 'read', note: 2 ** 53 - 1, depth: 1 };

describe('a saved note or link', () => {
  test.each([{}, { after: { plain: 0, tool: 5 }, rewrites: 3, isFill: true, isBulk: true, takers: 2, isCited: true }])(
    'comes back as the same note, with the same priority: %o',
    (more) => {
      const note = { ...newNote(taken), ...more };
      const text = NOTE_PACKING.pack(note);
      expect(JSON.stringify(NOTE_PACKING.unpack(text))).toBe(JSON.stringify(note));
      expect(NOTE_PACKING.priorityOf(text)).toBe(notePriority(note));
    },
  );

  test.each([{}, { previous: 4, depth: 1.5 }, { tool: 'maven', isIdle: true }])(
    'comes back as the same link, with the same priority: %o',
    (more) => {
      const text = LINK_PACKING.pack({ ...link, ...more });
      expect(LINK_PACKING.unpack(text)).toEqual({ ...link, ...more });
      expect(LINK_PACKING.priorityOf(text)).toBe(linkPriority({ ...link, ...more }));
    },
  );

  test.each([{ path: '/pub/a|b' }, { colour: 'green' }, { bytes: '12' }, { bytes: null }, { unverified: false }])(
    'is saved as it is if packing would lose %o',
    (odd) => {
      expect(LINK_PACKING.pack({ ...link, left: { ...left, event: { ...event, ...odd } } })).toBeUndefined();
    },
  );
});
