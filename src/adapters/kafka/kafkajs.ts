// We use only the protocol layer of kafkajs. Its producer reuses sequence numbers after a failure. Its consumer has no
// background heartbeat, skips to the end of a partition unasked, and stops for good on some errors. The protocol layer
// is internal to kafkajs, so the parts we use are typed here and its version is pinned.
import { createRequire } from 'node:module';
import type { Socket } from 'node:net';
import { gzipSync } from 'node:zlib';
import kafkajs, { type Broker, type Cluster, type GroupMember, type ITopicConfig, type SASLOptions } from 'kafkajs';
import type { KafkaConnection } from '../../../collectors/sources/kafka/connection.js';
import type { Endpoint } from '../../../model/endpoint.js';
import { SECOND_MS } from '../../../model/time.js';
import { decompressBatch } from './codecs.js';
import { oauthBearer } from './oauth-bearer.js';
import { narrowMetadata, reportBatchEnds } from './protocol-fixes.js';

const { CompressionCodecs, CompressionTypes, Kafka, logLevel, PartitionAssigners } = kafkajs;

export const REQUEST_TIMEOUT_MS = 30 * SECOND_MS;
const CONNECT_TIMEOUT_MS = 10 * SECOND_MS;

export type { Cluster };

export interface Membership {
  groupId: string;
  memberId: string;
  generationId: number;
}

/** One broker, with the requests that kafkajs has but does not declare. */
export type BrokerNode = Broker & {
  createTopics(request: { topics: ITopicConfig[]; validateOnly: boolean; timeout: number }): Promise<unknown>;
  findGroupCoordinator(request: {
    groupId: string;
    coordinatorType: number;
  }): Promise<{ coordinator: { nodeId: number } }>;
  joinGroup(request: {
    groupId: string;
    memberId: string;
    sessionTimeout: number;
    rebalanceTimeout: number;
    groupProtocols: { name: string; metadata: Buffer }[];
  }): Promise<{ generationId: number; leaderId: string; memberId: string; members: GroupMember[] }>;
  syncGroup(request: Membership & { groupAssignment: object[] }): Promise<{ memberAssignment: Buffer }>;
  heartbeat(request: { groupId: string; memberId: string; groupGenerationId: number }): Promise<unknown>;
  leaveGroup(request: { groupId: string; memberId: string }): Promise<unknown>;
};

// Unpatched, every connection sets a 1 ms timer again and again for as long as it lives.
const { prototype: requestQueue } = createRequire(import.meta.url)('kafkajs/src/network/requestQueue');
const scheduleCheck = requestQueue.scheduleCheckPendingRequests;
requestQueue.scheduleCheckPendingRequests = function (this: { pending: unknown[] }): void {
  if (this.pending.length > 0) scheduleCheck.call(this);
};

reportBatchEnds();

CompressionCodecs[CompressionTypes.GZIP] = () => ({
  // A request is small enough to block for, and the thread pool would cost more than the work.
  compress: ({ buffer }: { buffer: Buffer }) => gzipSync(buffer, { level: 1 }),
  decompress: (batch: Buffer) => decompressBatch('gzip', batch),
});
for (const [type, codec] of [
  [CompressionTypes.Snappy, 'snappy'],
  [CompressionTypes.LZ4, 'lz4'],
  [CompressionTypes.ZSTD, 'zstd'],
] as const) {
  CompressionCodecs[type] = () => ({ decompress: (batch: Buffer) => decompressBatch(codec, batch) });
}

export type OpenSocket = (to: Endpoint, onConnect: () => void) => Socket;

/** Makes kafkajs's cluster object, not yet connected. It never retries, and never auto-creates a topic. */
export function createCluster(seed: Endpoint, sasl: KafkaConnection['sasl'], openSocket: OpenSocket): Cluster {
  let cluster: Cluster | undefined;
  new Kafka({
    clientId: 'spoor',
    // kafkajs cuts an address at its first colon, so the host is percent-encoded for the sake of IPv6.
    brokers: [`${encodeURIComponent(seed.host)}:${seed.port}`],
    socketFactory: ({ host, port, onConnect }) => openSocket({ host: decodeURIComponent(host), port }, onConnect),
    sasl: sasl?.mechanism === 'oauthbearer' ? oauthBearer(sasl) : (sasl as SASLOptions | undefined),
    connectionTimeout: CONNECT_TIMEOUT_MS,
    requestTimeout: REQUEST_TIMEOUT_MS,
    retry: { retries: 0 },
    logLevel: logLevel.NOTHING,
    logCreator: () => () => {},
  }).consumer({
    groupId: 'unused',
    allowAutoTopicCreation: false,
    // The only public way to get the cluster object: kafkajs passes it to an assigner when it makes a consumer.
    partitionAssigners: [
      (context) => {
        cluster = context.cluster;
        return PartitionAssigners.roundRobin(context);
      },
    ],
  });
  narrowMetadata(cluster as Cluster);
  return cluster as Cluster;
}

/** Unwraps kafkajs's nested errors. `type` is the protocol's error name, such as UNKNOWN_MEMBER_ID. */
export function rootCause(error: unknown): Error & { type?: string } {
  if (!(error instanceof Error)) return new Error(String(error));
  const inner = error.cause ?? (error as { errors?: unknown[] }).errors?.[0];
  return inner instanceof Error ? rootCause(inner) : error;
}
