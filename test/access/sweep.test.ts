import { expect, it } from 'vitest';
import { DAY_MS } from '../../model/time.js';
import { accessSchema } from '../../src/access/config.js';
import { sweep } from '../../src/access/leftovers/sweep.js';
import { serving } from './mock-stores.js';

const ID = '0123456789ab';

/** Sweeps one noted directory. Gives the reasons why it is left, and whether it is still noted. */
async function swept(url: string, stores: object, ageMs = 0) {
  const registrations = [{ id: ID, paths: [`/pub/spoor-canary-${ID}-directory`] }];
  const noted = new Map([[ID, { id: ID, store: 'dav', url, notedAt: Date.now() - ageMs, registrations }]]);
  const intents = {
    ids: async () => [...noted.keys()],
    hold: async () => async () => {},
    read: async (id) => noted.get(id),
    write: async (intent) => void noted.set(intent.id, intent),
    delete: async (id) => void noted.delete(id),
  };
  const { leftBehind } = (await sweep(intents, { stores })).stores.get('dav');
  return [leftBehind.map(({ reason }) => reason).join(), noted.has(ID)];
}

it.each([
  ['it cannot be listed for now', ({ method }) => (['HEAD', 'DELETE'].includes(method) ? 200 : 503)],
  ['only a client from which it is hidden gets an answer', ({ headers }) => (headers.authorization ? 503 : 404)],
])('a sweep neither deletes nor forgets a directory if %s', async (_, statusOf) => {
  const { origin: url, requests } = await serving((request, response) => response.writeHead(statusOf(request)).end());
  const access = accessSchema.parse({ url, protocol: 'webdav', owner: 'ops:word', rate: 1000 });
  expect(await swept(url, { dav: { access } })).toEqual([expect.stringContaining('HTTP 503'), true]);
  expect(requests.map(({ method }) => method)).not.toContain('DELETE');
});

it('a sweep names the entries at a URL that has left the config for a week', async () => {
  const { origin: url, requests } = await serving((_, response) => response.end());
  const named = expect.stringContaining('no longer has this URL');
  expect(await swept(url, {}, 6 * DAY_MS)).toEqual([named, true]);
  expect(await swept(url, {}, 8 * DAY_MS)).toEqual([named, false]);
  expect(requests).toEqual([]);
});
