import { readFileSync } from 'node:fs';
import { CreateBucketCommand } from '@aws-sdk/client-s3';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { eventually } from '../../support/member.js';
import { useBrowser } from '../console/browser.js';
import { doWholeJob } from '../console/whole-job/whole-job.js';
import { follow } from '../kafka/support.js';
import { startKafka } from '../support/kafka.js';
import { startMinio } from '../support/minio.js';
import { startRedis } from '../support/redis.js';
import { BUCKET, deploy } from './deployment.js';
import { PARTITIONS, storyFrom } from './story.js';

const story = storyFrom(Number(process.env.SPOOR_CLUSTER_SEED ?? 1));
let kafka: Awaited<ReturnType<typeof startKafka>>;
let redis: Awaited<ReturnType<typeof startRedis>>;
let minio: Awaited<ReturnType<typeof startMinio>>;

beforeAll(async () => {
  kafka = await startKafka();
  redis = await startRedis();
  minio = await startMinio();
  await minio.client.send(new CreateBucketCommand({ Bucket: BUCKET }));
});
afterAll(() => Promise.all([kafka?.remove(), redis?.remove(), minio?.stop()]));

/** Starts two collectors, three workers and a server. The story has `parts` parts, and the logs hold the first. */
async function startCluster(parts: number) {
  await Promise.all([kafka.start(), redis.start()]);
  const cluster = await deploy({ kafka, redis, minio }, story, parts);
  cluster.appendPart();
  const collectors = [cluster.startCollector(0), cluster.startCollector(1)];
  const workers = [cluster.startWorker(), cluster.startWorker(), cluster.startWorker()];
  const server = cluster.start('server', '--role', 'serve');
  await cluster.ready();

  /** Writes the next part, and returns while it is on its way through the cluster. */
  async function midway() {
    const before = await cluster.sent();
    cluster.appendPart();
    await eventually(async () => (await cluster.sent()) > before);
  }
  return { ...cluster, collectors, workers, server, midway };
}

describe("a cluster's console", { timeout: 600_000 }, () => {
  const open = useBrowser();

  it("serves an analyst's and a responder's whole job", () =>
    doWholeJob(open, {
      config: {
        kafka: { brokers: kafka.brokers, topicPrefix: 'console', partitions: 2 },
        redis: { url: redis.url, keyPrefix: 'console' },
        archive: { s3: `s3://${BUCKET}/console/`, endpoint: minio.endpoint },
      },
      processes: ['collect', 'detect', 'serve'].map((role) => ['--role', role]),
    }));
});

describe('a cluster comes to the same findings, incidents and alerts as a scan', { timeout: 600_000 }, () => {
  it('with a board that returns on a store in another partition', async () => {
    const { server, receiver, expectSameAsScan } = await startCluster(1);
    const returned = await eventually(() => receiver.of('incident.returned')[0]);

    // The server has no state of its own: its child processes read what the workers put in the bucket.
    const { id, actors, places } = await server.get(`/incidents/${returned.body.data.id}`);
    await vi.waitFor(
      async () => {
        const events = await server.get(`/events?incident=${id}&limit=5`);
        expect(events.items).toHaveLength(5);
        expect(places.map(({ store }) => store)).toContain(events.items[0].store);
        const timeline = await server.get(`/incidents/${id}/timeline`);
        expect([timeline.source, timeline.traces.length > 0]).toEqual(['history', true]);
        expect(await server.get(`/actors/${encodeURIComponent(actors[0])}`)).toMatchObject({ id: actors[0] });
      },
      { timeout: 90_000, interval: 2000 },
    );
    const children = readFileSync(`/proc/${server.child.pid}/task/${server.child.pid}/children`, 'utf8');
    expect(children.trim()).not.toBe('');
    await expectSameAsScan(server);
    expect(receiver.of('health.rebuilt')).toEqual([]);
  });

  it('when a worker is killed, one joins, and one is frozen past its timeout and woken', async () => {
    const { workers, server, midway, ready, correlatorAmong, shardsOf, startWorker, expectSameAsScan } =
      await startCluster(5);
    await midway();
    const killed = correlatorAmong(workers);
    await killed.stop('SIGKILL');
    const living = workers.filter((worker) => worker !== killed);
    await eventually(() => correlatorAmong([...living, killed]) !== killed);

    living.push(startWorker());
    await eventually(() => living[2].last('listening'));
    await midway();
    await ready();

    await midway();
    const frozen = correlatorAmong(living);
    frozen.child.kill('SIGSTOP');
    const others = living.filter((worker) => worker !== frozen);
    await eventually(() => shardsOf(others) === PARTITIONS && correlatorAmong(living) !== frozen);
    await midway();
    frozen.child.kill('SIGCONT');
    await ready();
    await expectSameAsScan(server);
  });

  it('when each collector is killed, and the broker and Redis are each restarted', async () => {
    const { collectors, server, appendPart, midway, ready, startCollector, expectSameAsScan } = await startCluster(7);
    for (const half of [0, 1] as const) {
      await midway();
      await collectors[half].stop('SIGKILL');
      collectors[half] = startCollector(half);
      await ready();
    }
    for (const service of [redis, kafka]) {
      await midway();
      // Kafka does not fsync, but what it acknowledged is in the page cache, which survives the kill.
      await service.kill();
      appendPart();
      await eventually(async () => !(await server.isReady()));
      await service.start();
      await ready();
    }
    await expectSameAsScan(server);
  });

  it('when Redis comes back empty, which it says loudly', async () => {
    const { workers, server, receiver, appendPart, midway, expectSameAsScan } = await startCluster(4);
    await midway();
    await eventually(() => receiver.of('incident.').length);
    await midway();
    await redis.remove();
    await redis.start();
    appendPart();
    await eventually(() => receiver.of('health.rebuilt').length);
    await expectSameAsScan(server);
    expect(workers.flatMap((worker) => worker.last('Redis has lost this state') ?? [])[0]).toMatchObject({
      level: 'error',
    });
  });

  it('in one process, with unreadable messages going to the dead-letter topic', async () => {
    const { prefix, broker, start, appendPart, ready, expectSameAsScan } = await deploy(
      { kafka, redis, minio },
      story,
      2,
    );
    appendPart();
    const all = start('all');
    await ready();
    const unreadable = [
      [`${prefix}.events`, '{"format":1,"entr', 'it is not JSON'],
      [`${prefix}.events`, '{"format":1,"entries":[{"kind":"events","events":7}]}', 'entries.0'],
      [`${prefix}.signals`, '{"format":99}', 'it has format 99'],
    ];
    await broker
      .producer()
      .send(unreadable.map(([topic, text]) => ({ topic, partition: 0, value: Buffer.from(text) })));
    appendPart();
    await expectSameAsScan(all);

    const letters = [];
    follow(broker, `${prefix}.dead-letters`, () => ({ take: (messages) => letters.push(...messages) }));
    await eventually(() => letters.length >= unreadable.length);
    expect(letters.map(({ value, headers }) => [headers.topic, String(value), headers.reason])).toEqual(
      expect.arrayContaining(unreadable.map(([topic, text, reason]) => [topic, text, expect.stringContaining(reason)])),
    );
  });
});
