import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { base32 } from '../../../src/simulator/boards/pieces.js';
import { Scenario } from '../../support/scenario.js';

const TEXT =
  'Knead the dough, let it rest, and bake it until golden. The key is ghp_0123456789abcdefghijklmnopqrstuvwxyzAB.';
/** The text as the stock zlib packs it. Node.js's own builds have another zlib. */
const STOCK_GZIP =
  'H4sIAAAAAAAAAxXLPRKCMBAG0Kt8B2AYFf8opaW1d4K7JjFxg2SjwunV9s28XtgQ1DEoFesqRFZ4xcRZKxghDCbwX4qoj7ApEkuN' +
  '828EnuEzrBsvq_Wm2e72h2NrhivxzTp_D_EhaXxOWcvr_ZmXU1d_AbmvKO1uAAAA';
const send = (encoded, nameOf, chars = 27) => {
  const scenario = new Scenario();
  for (const [n, piece] of encoded.match(new RegExp(`.{1,${chars}}`, 'g')).entries()) {
    scenario.act(1, 'mkdir', `/tmp/${nameOf(n + 1, piece)}/`);
  }
  return scenario.run();
};

test.each([
  ['base64url', Buffer.from(TEXT).toString('base64url'), (n, piece) => `msg_k7f2_0${n}of09_${piece}`],
  ['base32', base32(Buffer.from(TEXT)).toLowerCase(), (n, piece) => `x91b/p${n}-${piece}`],
  ['hex', Buffer.from(TEXT).toString('hex'), (n, piece) => `${piece}.${n}`],
  [
    'base64url, after two numbers',
    Buffer.from(TEXT).toString('base64url'),
    (n, piece) => `file_a12x_0_${n}_${piece}`,
    28,
  ],
  ['hex, in pieces as long as a hash', Buffer.from(TEXT).toString('hex'), (n, piece) => `${n}/${piece}`, 64],
  ['gzip, in pieces as long as a hash', gzipSync(TEXT).toString('hex'), (n, piece) => `${n}/${piece}`, 64],
  ['gzip, with a piece that ends like a label', STOCK_GZIP, (n, piece) => `${n}_${piece}`, 50],
  ['gzip', gzipSync(TEXT).toString('base64url'), (n, piece) => `${n}_${piece}`, 50],
])('a text in %s is put together, with its secrets masked', (_, encoded, nameOf, chars = 27) => {
  const { alerted, sign } = send(encoded, nameOf, chars);
  expect(alerted).toHaveLength(1);
  expect(sign('encoded-pieces').preview).toMatch(/^Knead the dough, let it rest, and bake/);
  expect(sign('encoded-pieces').preview).not.toContain('0123456789abcdefghijklmnopqrstuvwxyz');
});

test.each([
  [
    'numbered thumbnails of URLs',
    (n) => `${n}_${Buffer.from(`https://example.com/img/${n}.png`).toString('base64url')}.webp`,
  ],
  ['numbered hashes', (n) => `part-${n}-${(BigInt(n + 7) ** 91n).toString(16).slice(0, 64)}`],
])('%s are no text', (_, nameOf) => {
  const scenario = new Scenario();
  for (let n = 0; n < 20; n++) scenario.act(1, 'write', `/cache/${nameOf(n)}`);
  expect(scenario.run().findings).toEqual([]);
});

test.each([200, 205, 210])(
  'a text after %i of other numbered names of its writer alerts at its third piece',
  (flood) => {
    const scenario = new Scenario();
    for (let n = 0; n < flood; n++)
      scenario.act(
        1,
        'write',
        `/tmp/${n}_${Buffer.from(`https://example.com/img/${n}.png`).toString('base64url')}.webp`,
      );
    for (const [n, piece] of TEXT.match(/.{21}/g).slice(0, 3).entries())
      scenario.act(1, 'mkdir', `/tmp/msg_${n + 1}of9_${Buffer.from(piece).toString('base64url')}/`);
    expect(scenario.run().alerted).toHaveLength(1);
  },
);
