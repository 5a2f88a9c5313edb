import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { checkAlertLinks } from '../../src/cli/outputs/preflight.js';
import { loadConfig } from '../../src/config/config.js';
import { configSchema } from '../../src/config/schema.js';
import { createOutputs } from '../../src/outputs/outputs.js';
import { consoleAddress } from '../../src/server/api/console-address.js';
import { folderWith } from '../support/cli.js';
import { SECRET } from './samples.js';

function load(outputs: string) {
  return loadConfig(join(folderWith({ 'spoor.yaml': `stores: { dav: {}, git: {} }\n${outputs}` }), 'spoor.yaml'));
}

describe("the outputs' config", () => {
  it('names outputs by their kind and order', () => {
    const { outputs } = load('outputs: [{ file: a }, { slack: "http://a" }, { file: b, name: siem }, { file: c }]');
    expect([...createOutputs(outputs, process.stdout).keys()]).toEqual(['stdout', 'file', 'slack', 'siem', 'file-2']);
  });

  it('takes one value where a list is expected', () => {
    const [{ route }] = load('outputs: [{ file: a, route: { stores: dav, detectors: marker } }]').outputs;
    expect(route).toEqual({ stores: ['dav'], detectors: ['marker'] });
  });

  it("takes the manual's examples", () => {
    const manual = readFileSync(new URL('../../docs/alerts.md', import.meta.url), 'utf8');
    const values = { URL: 'https://a.example', KEY: 'k'.repeat(32), SECRET: `whsec_${'s'.repeat(32)}`, TOKEN: 't' };
    const examples = [...manual.matchAll(/```yaml\n(.*?)```/gs)].map(([, text]) =>
      text.replace(/\$\{env:\w+_(\w+)\}/g, (_, kind) => values[kind]),
    );
    expect(examples.length).toBeGreaterThan(1);
    for (const example of examples) expect(load(example).outputs.length).toBeGreaterThan(0);
  });

  it.each([
    [`{ pagerduty: ${SECRET} }`, /pagerduty: expected the 32-character integration key/],
    [`{ webhook: "http://a", secret: ${SECRET} }`, /secret: expected whsec_ and 24 to 64 bytes/],
    [`{ webhook: "http://a", secret: [whsec_${SECRET}] }`, /secret\[0\]: expected whsec_/],
    [`{ splunk: "http://a", token: Splunk ${SECRET} }`, /token: .* without the word Splunk/],
    ['{ splunk: "http://a" }', /token: needs a value/],
    ['{ slak: "http://a" }', /did you mean "slack"/],
    ['{ slack: "http://a", format: ocsf }', /does not go with the other keys/],
    ['{ slack: "http://a", mention: "@soc" }', /mention: expected here, channel, or the id/],
    ['{ alertmanager: "http://a", labels: { severity: page } }', /spoor sets this label itself/],
    ['{ file: a, route: { severity: hihg } }', /did you mean "high"/],
    ['{ file: a, route: { detectors: [markers] } }', /detectors\[0\]: expected .*marker/],
    ['{ file: a, route: { stores: [dva] } }', /no store is named dva; there are dav, git/],
    ['{ kafka: { topic: alerts } }', /kafka: needs "brokers"/],
    ['{ file: a, name: stdout }', /another output is named stdout/],
    ['slack', /the kinds are webhook, slack, /],
  ])('explains %s, and repeats no secret', (output, complaint) => {
    expect(() => load(`outputs: [${output}]`)).toThrow(complaint);
    expect(() => load(`outputs: [${output}]`)).not.toThrow(SECRET);
  });
});

describe("an alert's link", () => {
  const outputs = [{ webhook: 'http://127.0.0.1:9/' }];
  it.each([
    [{}, 'http://127.0.0.1:7117', 'ok', 'opens only on this host'],
    [{ listen: '[::1]:80' }, 'http://[::1]:80', 'ok', 'opens only on this host'],
    [{ listen: 'spoor.test:8443', tls: { cert: 'c', key: 'k' } }, 'https://spoor.test:8443', 'ok', 'link to https:'],
    [{ listen: '0.0.0.0:7117' }, undefined, 'warning', 'no link'],
    [{ listen: '[::]:0' }, undefined, 'warning', 'no link'],
  ])('with %j goes to %s, and the check says so', (keys, address, result, detail) => {
    const config = configSchema.parse({ ...keys, outputs });
    expect(consoleAddress(config)).toBe(address);
    expect(checkAlertLinks(config)).toMatchObject([{ result, detail: expect.stringContaining(detail) }]);
    const named = { ...config, publicUrl: 'https://example.com/spoor' };
    expect([consoleAddress(named), checkAlertLinks(named)]).toEqual([named.publicUrl, []]);
  });
});
