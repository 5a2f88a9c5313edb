import kafkajs from 'kafkajs';
import type { KafkaConnection } from '../../../collectors/sources/kafka/connection.js';
import type { Log } from '../../util/log.js';
import { Mutex } from '../../util/mutex.js';
import { FailureTracker, retry } from '../../util/retry.js';
import { unlessAborted } from '../../util/timeout.js';
import type { Producer, ProducerRecord } from './client.js';
import { MAX_MESSAGE_BYTES, MessageRefused } from './client.js';
import { ClusterConnection } from './connection.js';
import { type BrokerNode, type Cluster, REQUEST_TIMEOUT_MS, rootCause } from './kafkajs.js';
import { leaderOf, partitionsOf } from './topics.js';

const ALL_REPLICAS = -1;
/** Stays under Kafka's default limit of 1 MiB, which applies to topics that spoor did not create. */
const MAX_REQUEST_BYTES = 900_000;
const FRAMING_BYTES = 32;
const PERMANENT_ERRORS = new Set([
  'MESSAGE_TOO_LARGE',
  'RECORD_LIST_TOO_LARGE',
  'INVALID_RECORD',
  'INVALID_TOPIC_EXCEPTION',
]);

type TopicData = Parameters<BrokerNode['produce']>[0]['topicData'];

const isRefusal = (error: unknown): boolean => error instanceof MessageRefused;

/** A producer with one request in flight at a time. That keeps the order without kafkajs's faulty idempotence. */
export class OrderedProducer implements Producer {
  private readonly connection: ClusterConnection;
  private readonly health: FailureTracker;
  private readonly mutex = new Mutex();
  private readonly closing = new AbortController();
  private readonly partitioner = kafkajs.Partitioners.DefaultPartitioner();

  constructor(
    config: KafkaConnection,
    log: Log,
    private readonly onClose: () => void,
  ) {
    this.connection = new ClusterConnection(config);
    this.health = new FailureTracker('sending to Kafka', log);
  }

  get isUp(): boolean {
    return this.health.failures === 0;
  }

  get problem(): string | undefined {
    return this.health.problem;
  }

  async send(messages: ProducerRecord[], signal?: AbortSignal): Promise<void> {
    const signals = [signal, this.closing.signal];
    const requests = splitIntoRequests(messages);
    const sent = this.mutex.runExclusive(async () => {
      for (const request of requests) await retry(() => this.attempt(request), this.health, signals, isRefusal);
    });
    await unlessAborted(sent, signals);
  }

  async close(): Promise<void> {
    this.closing.abort(new Error('the Kafka producer is closed'));
    this.connection.close();
    this.onClose();
  }

  /** One attempt. An error names the topics, and is a MessageRefused if another attempt would fail alike. */
  private async attempt(messages: ProducerRecord[]): Promise<void> {
    try {
      await this.connection.run((cluster) => this.produce(cluster, messages));
    } catch (error) {
      if (isRefusal(error)) throw error;
      const { type = '', message } = rootCause(error);
      const problem = `topic ${[...new Set(messages.map(({ topic }) => topic))].join(', ')}: ${message}`;
      throw PERMANENT_ERRORS.has(type) ? new MessageRefused(problem) : new Error(problem);
    }
  }

  private async produce(cluster: Cluster, messages: ProducerRecord[]): Promise<void> {
    const requests = new Map<BrokerNode, TopicData>();
    for (const [topic, ofTopic] of groupsOf(messages, ({ topic }) => topic)) {
      const count = (await partitionsOf(cluster, topic)).length;
      const partitionMetadata = cluster.findTopicPartitionMetadata(topic);
      const place = (message: ProducerRecord): number => this.partitioner({ topic, partitionMetadata, message });
      for (const [partition, batch] of groupsOf(ofTopic, place)) {
        if (partition >= count) throw new MessageRefused(`topic ${topic} has no partition ${partition}`);
        const leader = await leaderOf(cluster, topic, partition);
        const topicData = requests.get(leader) ?? [];
        if (topicData.at(-1)?.topic !== topic) topicData.push({ topic, partitions: [] });
        topicData.at(-1)?.partitions.push({ partition, messages: batch });
        requests.set(leader, topicData);
      }
    }
    const options = { acks: ALL_REPLICAS, timeout: REQUEST_TIMEOUT_MS, compression: compressionOf(messages) };
    await Promise.all([...requests].map(([leader, topicData]) => leader.produce({ ...options, topicData })));
  }
}

/** A request is gzipped unless most of it is compressed already. */
function compressionOf(messages: ProducerRecord[]): kafkajs.CompressionTypes {
  const balance = messages.reduce((sum, { value, isCompressed }) => sum + (isCompressed ? 1 : -1) * value.length, 0);
  return balance > 0 ? kafkajs.CompressionTypes.None : kafkajs.CompressionTypes.GZIP;
}

function splitIntoRequests(messages: ProducerRecord[]): ProducerRecord[][] {
  const requests: ProducerRecord[][] = [];
  let room = 0;
  for (const message of messages) {
    const { topic, key = '', value, headers = {} } = message;
    if (value.length > MAX_MESSAGE_BYTES) {
      throw new MessageRefused(`topic ${topic}: a message of ${value.length} bytes is over ${MAX_MESSAGE_BYTES}`);
    }
    const bytes = FRAMING_BYTES + value.length + Buffer.byteLength(key + Object.entries(headers));
    if (bytes > room) {
      requests.push([]);
      room = MAX_REQUEST_BYTES;
    }
    requests.at(-1)?.push(message);
    room -= bytes;
  }
  return requests;
}

function groupsOf<Item, Key>(items: Item[], keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}
