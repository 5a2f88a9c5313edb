// biome-ignore-all lint/suspicious/noTemplateCurlyInString: configs refer to secrets in this way
import { join } from 'node:path';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { UserError } from '../../model/errors.js';
import { settingsSchema } from '../../model/settings.js';
import {
  formatOptionsOf,
  loadAccessConfig,
  loadConfig,
  loadDaemonConfig,
  settingsOf,
} from '../../src/config/config.js';
import { folderWith } from '../support/cli.js';

const FULL = `# Überwachung
dataDir: ./state
listen: 127.0.0.1:7117
alertAt: high
stores:
  dav:
    lateness: 5s
    timeZone: Europe/Berlin
    sources:
      - file: logs/dav.log*
control:
  - file: control.jsonl
outputs:
  - webhook: http://127.0.0.1:9000/alerts
`;

const PUSH = '{ push: { token: a-token-for-tests } }';

function saved(content: string | Uint8Array, others = {}) {
  return join(folderWith({ 'spoor.yaml': content, ...others }), 'spoor.yaml');
}

function complaint(content: string | Uint8Array) {
  const file = saved(content);
  try {
    loadDaemonConfig(file);
  } catch (error) {
    expect(error).toBeInstanceOf(UserError);
    return error.message.replaceAll(file, 'spoor.yaml');
  }
  throw new Error('the config was accepted');
}

afterEach(() => vi.unstubAllEnvs());

describe('a right config', () => {
  it("leaves out a store's access whose secret is missing, unless the command contacts the store", () => {
    const file = saved('stores: { dav: { access: { url: "http://127.0.0.1:1/", owner: "${env:NOT_SET}" } } }');
    expect(loadConfig(file).stores.dav.access).toBeUndefined();
    expect(() => loadAccessConfig(file)).toThrow('NOT_SET');
  });

  it("starts relative paths at the file's folder", () => {
    const file = saved(FULL);
    expect(loadConfig(file)).toMatchObject({ baseDir: join(file, '..'), dataDir: join(file, '../state') });
  });

  it("gives the engine its settings and nothing of the daemon's", () => {
    const expected = settingsSchema.parse({ alertAt: 'high', stores: { dav: { lateness: '5s' } } });
    expect(settingsOf(loadConfig(saved(FULL)))).toEqual(expected);
  });

  it("gives each store's format options", () => {
    const config = loadConfig(saved(FULL));
    expect(formatOptionsOf(config, 'dav')).toEqual({ timeZone: 'Europe/Berlin' });
    expect(formatOptionsOf(config, 'dav', { file: 'a', timeZone: 'UTC' })).toEqual({ timeZone: 'UTC' });
    expect(formatOptionsOf(config, 'other')).toEqual({});
  });

  it.each(['', '# nothing yet\n', 'stores:\noutputs:\n'])('has every default when it is %j', (text) => {
    const config = loadConfig(saved(text));
    expect(settingsOf(config)).toEqual(settingsSchema.parse({}));
    expect(config).toMatchObject({ listen: { host: '127.0.0.1', port: 7117 }, retention: { size: 10 * 2 ** 30 } });
  });

  it.each([
    ['8080', { host: '127.0.0.1', port: 8080 }],
    ['"[::1]:0"', { host: '::1', port: 0 }],
    ['0.0.0.0:7117', { host: '0.0.0.0', port: 7117 }],
  ])('reads %s as an address', (text, listen) => {
    expect(loadConfig(saved(`listen: ${text}`)).listen).toEqual(listen);
  });

  it.each([
    ['a byte-order mark', `\ufeff${FULL}`],
    ['CRLF', FULL.replaceAll('\n', '\r\n')],
    ['CR', FULL.replaceAll('\n', '\r')],
    ['UTF-16LE', Buffer.from(`\ufeff${FULL}`, 'utf16le')],
    ['UTF-16BE', Buffer.from(`\ufeff${FULL}`, 'utf16le').swap16()],
    ['UTF-16LE with no mark', Buffer.from(FULL, 'utf16le')],
  ])('reads the same when saved with %s', (_, content) => {
    const { baseDir, dataDir, ...clean } = loadConfig(saved(FULL));
    expect(loadConfig(saved(content))).toMatchObject(clean);
  });
});

describe('secrets', () => {
  const text = 'outputs:\n  - webhook: http://127.0.0.1:9000/${env:HOOK_PATH}/${file:key.txt}/${other}\n';

  it('come from the environment and from files', () => {
    vi.stubEnv('HOOK_PATH', 'a$&b');
    const { outputs } = loadConfig(saved(text, { 'key.txt': 'sesame\r\n' }));
    expect(outputs).toEqual([{ webhook: 'http://127.0.0.1:9000/a$&b/sesame/${other}' }]);
  });

  it('are named when they are missing', () => {
    expect(complaint(text).split('\n')).toEqual([
      'spoor.yaml:2:5: outputs[0].webhook: cannot fill in ${env:HOOK_PATH}: set the environment variable HOOK_PATH',
      'spoor.yaml:2:5: outputs[0].webhook: cannot fill in ${file:key.txt}: there is no such file',
    ]);
  });

  it('are not needed to read finished logs', () => {
    expect(loadConfig(saved(`alertAt: low\n${text}`))).toMatchObject({ alertAt: 'low', outputs: [] });
  });

  it('stay out of complaints', () => {
    expect(complaint('outputs:\n  - webhook: htp://127.0.0.1/sesame\n')).not.toContain('sesame');
  });
});

describe('a wrong config', () => {
  it.each([
    ['data_dir: x', '1:1: data_dir: unknown key; did you mean "dataDir"?'],
    ['stores:\n  dav:\n    source: []', '3:5: stores.dav.source: unknown key; did you mean "sources"?'],
    ['control:\n  - files: a', '2:5: control[0].files: unknown key; did you mean "file"?'],
    ['outputs:\n  - webhok: http://a', '2:5: outputs[0].webhok: unknown key; did you mean "webhook"?'],
    ['outputs:\n  - webhook: a', '2:5: outputs[0].webhook: expected a URL that begins with http:// or https://'],
    ['outputs:\n  webhook: http://a', '1:1: outputs: expected a list (start each item with "- ")'],
    ['sources: []', '1:1: sources: unknown key here; it belongs under stores.NAME'],
    [
      'stores:\n  dav:\n    outputs: []',
      '3:5: stores.dav.outputs: unknown key here; it belongs at the top level, with no indentation',
    ],
    ['alertAt: hihg', '1:1: alertAt: expected one of info, low, medium, high, critical; did you mean "high"?'],
    ['retention:\n  age: 30', '2:3: retention.age: expected a duration with its unit, such as 30s, 15m, 2h or 7d'],
    ['retention:\n  size: 5', '2:3: retention.size: expected a size with its unit, such as 500MB or 10GiB'],
    ['control:\n  - a.jsonl', '2:5: control[0]: expected "file: PATH", "s3: URL", "kafka:", "kubernetes:" or "push:"'],
    [
      'control:\n  - push: { token: short }',
      '2:13: control[0].push.token: expected at least 16 characters; "openssl rand -hex 24" makes one',
    ],
    [
      `stores: { a: { sources: [${PUSH}] } }\ncontrol: [${PUSH}]`,
      '2:21: control[0].push.token: is used above too; give each its own',
    ],
    [
      'outputs:\n  - webhook: http://a\n  - webhook: http://b\n    name: webhook',
      '4:5: outputs[1].name: another output is named webhook; rename one',
    ],
    ['dataDir:', '1:1: dataDir: needs a value'],
    ['- a', '1:1: expected keys with values ("key: value")'],
  ])('%j gets its place and its fix', (text, message) => {
    expect(complaint(text)).toBe(`spoor.yaml:${message}`);
  });

  it.each([
    ['stores:\n\tdav: {}', /^spoor.yaml:2:1: not valid YAML: .*indent with spaces$/],
    ['listen: 1\nlisten: 2', /^spoor.yaml:2:1: not valid YAML: .*remove one of the two/],
    ['alertAt: low', /^spoor.yaml: no store has a source/],
    ['dataDir:\u00a0a\nlisten: 1', /^spoor.yaml:1:1: not valid YAML: .*no-break space/],
    ['stores:\n  a:\n    format: json', /^spoor.yaml:2:3: stores.a: .*needs "fields"/],
    [
      'stores:\n  a:\n    sources:\n      - { file: a, format: json }',
      /^spoor.yaml:4:9: stores.a.sources.0.: .*needs "fields"/,
    ],
    ['stores:\n  a:\n    format: jsno', /^spoor.yaml:3:5: stores.a.format: .*did you mean "json"\?$/],
    ['listen: localhost', /^spoor.yaml:1:1: listen: expected HOST:PORT/],
    ['listen: 70000', /^spoor.yaml:1:1: listen: expected HOST:PORT/],
    ['control:\n  - file: *.log', /^spoor.yaml.*not valid YAML: .*put quotes around/],
    ['stores: &a\n  dav: *a', /^spoor.yaml: not valid YAML/],
    [Buffer.from('dataDir: \xfcber', 'latin1'), /save it as UTF-8$/],
  ])('%j is explained', (text, message) => {
    expect(complaint(text)).toMatch(message);
  });

  it.each([
    ['kafka: { brokers: [127.0.0.1:9092] }', 'kafka: a cluster needs "redis" as well'],
    ['redis: { url: redis://127.0.0.1:6379 }', 'redis: a cluster needs "kafka" as well'],
  ])('refuses half a cluster: %s', (line, message) => expect(complaint(`${FULL}${line}`)).toContain(message));

  it('lists several problems in the order of the file', () => {
    expect(complaint('lisen: 1\nalertAt: 7\n')).toMatch(/^spoor.yaml:1:1: lisen.*\nspoor.yaml:2:1: alertAt.*$/);
  });

  it('names a file that is not there', () => {
    expect(() => loadConfig('none.yaml')).toThrow('cannot read the config none.yaml: there is no such file');
  });
});

describe('a mapping where text belongs', () => {
  it('is refused whatever its keys are called', () => {
    expect(complaint(`${FULL}logLevel: { toString: 0 }\n`)).toContain('logLevel: expected one of debug');
  });

  it('is not printed by the parser, as when a template was left unfilled', () => {
    const warn = vi.spyOn(process, 'emitWarning');
    expect(complaint(`${FULL}    secret: {{ open-sesame }}\n`)).not.toContain('open-sesame');
    expect(warn).not.toHaveBeenCalled();
  });
});
