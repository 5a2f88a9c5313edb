import { expect, it } from 'vitest';
import { configSchema } from '../../../../src/config/schema.js';
import { ClusterChecks } from '../../../../src/runtime/cluster/detect/cluster-checks.js';
import { deliveryChecks } from '../../../../src/runtime/shared/health/health-monitor.js';

const config = configSchema.parse({
  kafka: { brokers: ['127.0.0.1:9092'], sessionTimeout: '30s' },
  redis: { url: 'redis://127.0.0.1:6379' },
  stores: { dav: { sources: [{ file: 'dav.log' }] }, cache: { sources: [{ file: 'cache.log' }] } },
});
const none = () => ({ taken: 0, rejected: 0, samples: [] });
const source = {
  store: 'dav',
  kind: 'file',
  name: 'dav.log',
  unreadBytes: 0,
  errors: [],
  files: [],
};
const snapshotOf = (stages) => ({
  totals: { ofStore: none },
  sources: [source],
  coverage: [],
  shards: [],
  warnings: [],
  stages,
});
const bad = (checks, problem) => checks.filter((check) => check.problem === problem && check.isBad);

it('names the store that no collector reads', () => {
  const checks = new ClusterChecks(0).run(snapshotOf([]), config, 0);
  expect(bad(checks, 'uncollected')).toMatchObject([
    { store: 'cache', summary: expect.stringContaining('--store cache') },
  ]);
});

it('calls a stage stalled once it has not moved for longer than a failover takes', () => {
  const checks = new ClusterChecks(0);
  const stalledAt = (seconds, next, lag) =>
    bad(checks.run(snapshotOf([{ stage: 'shard-0-of-1', next, lag }]), config, seconds * 1000), 'stalled').length > 0;
  const results = [
    stalledAt(0, 5, 0),
    stalledAt(600, 5, 0),
    stalledAt(620, 5, 3),
    stalledAt(640, 5, 9),
    stalledAt(641, 6, 8),
  ];
  expect(results).toEqual([false, false, false, true, false]);
});

it("is overfull when the correlate stage's tables are", () => {
  const checks = new ClusterChecks(0);
  const after = (strains) => checks.run(snapshotOf([]), config, strains, [{ table: 'findings', strains }]);
  expect(bad(after(0), 'overfull')).toEqual([]);
  expect(bad(after(2), 'overfull')).toMatchObject([{ summary: expect.stringContaining('findings') }]);
});

it('says so when Kafka does not answer', () => {
  const [check] = bad(new ClusterChecks(0).run(snapshotOf(undefined), config, 0), 'stalled');
  expect(check.summary).toContain('cannot reach Kafka');
});

it('tells an output that fails from one that is only being tried', () => {
  const outputs = {
    idle: { pending: 0, failed: 0 },
    trying: { pending: 1, failed: 0 },
    dead: { pending: 1, failed: 0, failing: 'ECONNREFUSED' },
    gaveUp: { pending: 0, failed: 2 },
  };
  expect(deliveryChecks(outputs).map(({ isBad }) => isBad)).toEqual([false, undefined, true, true]);
});
