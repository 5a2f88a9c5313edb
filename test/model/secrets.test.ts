import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { fingerprint, maskLabelledSecrets, maskSecrets, maskTokens } from '../../model/secrets.js';

const filler = (length) => 'a1B2c3D4'.repeat(20).slice(0, length);

/** Every pattern, with none of the checks that spare most texts from them. */
const maskedUnchecked = (text) => maskLabelledSecrets(maskTokens(text));

describe('maskSecrets', () => {
  it.each([
    ['/notes/use_', `ghp_${filler(36)}`, '.txt'],
    ['key%20', `glpat-${filler(20)}`, ''],
    ['', `AKIA${'A2'.repeat(8)}`, '/x'],
    ['', `eyJ${filler(12)}.eyJ${filler(20)}.${filler(20)}`, ' '],
    ['https://ci:', 'hunter2', '@git.example/a'],
    ['/a?private_token=', 'hunter2', '&page=2'],
    ['/a?X-Amz-Signature=', 'ab'.repeat(32), ''],
    ['sv=1&sig=', 'aHVu/dGVy+Mg==', '&sp=r'],
    ['/runs/my-token=', 'hunter2', '/good-day.txt'],
    ['{"password": "', 'two words', '"}'],
    ['Authorization: Basic ', 'Y2k6aHVudGVyMg==', ''],
    ['Authorization: Bearer ', 'letters', ' and more'],
    ['Authorization: token ', 'hunter2', ''],
    ['Authorization: Negotiate ', 'hunter2', ''],
    ['authorization:Bearer ', 'hunter2', ''],
    ['https://ci:', 'hun@ter2', '@git.example/a'],
    ['https://', filler(40), '@git.example/a'],
    ['https://', `hooks.slack.com/services/T0000/B0000/${filler(24)}`, ''],
    ['use ', `whsec_${filler(32)}`, ''],
    ['PRIVATE-TOKEN: ', 'hunter2', ''],
    ['X-JFrog-Art-Api: ', 'hunter2', ''],
    ['"Cookie: ', 'a=hunter2; b=hunter3', '"'],
    ["{'password': '", 'hunter2', "'}"],
    ['/-/user/token/', 'hunter2', ' HTTP/1.1'],
    ['/notes/password:', 'hunter2', '/good-day.txt'],
    ['/a;password=', 'hun,ter;2', ';note=hello'],
    ['https://ci-token:', 'hunter2', '@git.example/a'],
    ['Cookie:', 'a=hunter2; b=hunter3', ''],
  ])('masks the secret after %j', (before, secret, after) => {
    expect(maskSecrets(before + secret + after)).toBe(`${before}[secret:${fingerprint(secret)}]${after}`);
  });

  it.each([
    `/cas/${'ab'.repeat(32)}`,
    '/notes/msg_01of04_R29vZCBkYXksIHRoZSBmaWxlIGlzIGhlcmU=',
    `/notes/eyJ${filler(40)}`,
    `/runs/task-${filler(40)}`,
    '/events/date=2026-03-04/part-0',
    '/runs/token=/good-day.txt',
    'design=plain&bypass=1&key=readme',
    'next token: kestrel',
    'Basic understanding of tokens',
    'https://git.example:8443/@acme/app',
    '/logs/session=run-7/part-0?sid=12',
    'the bearer of good news',
    'arn:aws:secretsmanager:eu-west-1:111122223333:secret:name',
  ])('leaves %s alone', (text) => {
    expect(maskSecrets(text)).toBe(text);
  });

  describe('on generated secrets', () => {
    const anyCase = (...words: string[]) =>
      fc.constantFrom(...words.flatMap((word) => [word, word.toUpperCase(), word[0].toUpperCase() + word.slice(1)]));
    const random = (length: number) => fc.stringMatching(new RegExp(`^Q7[A-Za-z0-9]{${length - 2}}$`));
    const join = (...parts) =>
      fc
        .tuple(...parts.map((part) => (typeof part === 'string' ? fc.constant(part) : part)))
        .map((all) => all.join(''));
    const password = fc
      .tuple(random(6), fc.constantFrom(',', ';', "'", '!', '@', '#', ':', '.', '$'), random(6))
      .map((parts) => parts.join(''));
    const passwordName = anyCase('password', 'db_passwd', 'new-password', 'passphrase');
    const keyName = join(
      anyCase('auth', 'api', 'signing', 'x-app', 'license'),
      fc.constantFrom('', '_', '-'),
      anyCase('key'),
    );
    const cookieName = fc.constantFrom(
      '_app_session',
      'session',
      'PHPSESSID',
      'JSESSIONID',
      'connect.sid',
      'remember-me',
    );

    it.each([
      ['a password after its name', join(passwordName, fc.constantFrom('=', ':')), password],
      ["a form's password", join('user[', anyCase('password', 'password_confirmation'), ']='), password],
      [
        "an encoded form's token",
        join('user%5B', anyCase('token', 'secret'), '%5D', fc.constantFrom('=', '%3D')),
        random(12),
      ],
      ['a key', join(keyName, '='), random(12)],
      ['a session cookie', join(cookieName, '='), random(32)],
      ['a bearer token', join(anyCase('bearer'), ' '), random(24)],
      [
        'a token after a letter',
        fc.stringMatching(/^[A-Za-z0-9]{1,6}$/),
        join(fc.constantFrom('ghp_', 'glpat-', 'npm_', 'sk-ant-api03-', 'sk_live_'), random(36)),
      ],
    ])('masks all of %s, and leaves what follows', (_, label, secret) => {
      const place = fc.constantFrom(
        ['/notes/', '/next.txt'],
        ['/login?a=1&', '&page=2'],
        ['see ', ' please'],
        ['"', '"'],
      );
      const property = fc.property(label, secret, place, (name, value, [before, after]) => {
        // A slash ends only a value that stands directly after a name in a path.
        fc.pre(!(/( |%3D)$/.test(name) && after.startsWith('/')));
        const text = before + name + value + after;
        expect(maskSecrets(text)).toBe(`${before}${name}[secret:${fingerprint(value)}]${after}`);
        expect(maskSecrets(text)).toBe(maskedUnchecked(text));
      });
      fc.assert(property, { seed: 1, numRuns: 200 });
    });
  });

  it('masks what its patterns would without its pre-checks', () => {
    const names =
      'password passwd2 password_confirmation passphrase pwd pass token x-token secret signature credentials ' +
      'authorization cookie api_key licenceKey art-api sessid sig auth jwt otp _state session session_key sid ' +
      'remember-me bearer Bearer Basic note';
    const name = fc.constantFrom(...names.split(' ').flatMap((one) => [one, one.toUpperCase()]));
    const separator = fc.constantFrom(
      ...['=', ':', ': ', "': '", ' ', ']=', '[]=', '%3D', '%3a', '%5D=', '%5B%5D%3D', '":"', '" : ["', '\\":\\"'],
    );
    const other = fc.constantFrom(
      ...[
        '',
        '/',
        '&',
        ' ',
        '"',
        '@',
        'a',
        '://',
        '://ci:',
        '/-/user/token/',
        '/-/npm/v1/tokens/token/',
        'npm_',
        'sk-',
      ],
      '-----BEGIN RSA PRIVATE KEY-----',
    );
    const labelled = fc.tuple(other, name, separator, fc.constantFrom('', 'Bearer ', 'a='));
    const piece = fc.tuple(fc.oneof(labelled, fc.tuple(other)), fc.constantFrom(4, 24, 40).map(filler), other);
    const property = fc.property(fc.array(piece, { minLength: 1, maxLength: 2 }), (pieces) => {
      const text = pieces.flat(2).join('');
      expect(maskSecrets(text)).toBe(maskedUnchecked(text));
    });
    fc.assert(property, { seed: 1, numRuns: 3000 });
  });

  it('changes nothing the second time', () => {
    const piece = fc.constantFrom(
      'token=',
      '"secret":"',
      '"',
      '://ci:',
      '@',
      'Bearer ',
      'password: ',
      'Cookie: ',
      'password:',
      'user[password]=',
      'sid=',
      ',',
      '/',
      '/-/user/token/',
      '&',
      ' ',
      filler(14),
      `npm_${filler(36)}`,
    );
    const property = fc.property(fc.array(piece), (pieces) => {
      const once = maskSecrets(pieces.join(''));
      expect(maskSecrets(once)).toBe(once);
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });
});
