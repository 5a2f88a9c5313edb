import type { OffsetRange } from '../../../collectors/sources/kafka/topic-client.js';

export type { OffsetRange };

/** The largest message value that a topic created by spoor accepts. */
export const MAX_MESSAGE_BYTES = 8 * 2 ** 20;

/** Kafka will never accept this message, so a retry is useless. */
export class MessageRefused extends Error {
  override readonly name = 'MessageRefused';
}

export interface TopicSpec {
  /** The full name, including any prefix. */
  topic: string;
  partitions: number;
}

export interface ProducerRecord {
  topic: string;
  /** By default chosen from the key, as Java clients do. */
  partition?: number;
  key?: string;
  value: Buffer;
  headers?: Record<string, string>;
  /** Gzip would gain nothing on the value. */
  isCompressed?: boolean;
}

export interface ConsumerRecord {
  offset: number;
  value: Buffer;
  headers: Record<string, string>;
}

export interface Producer {
  /** False from a failed attempt until an attempt succeeds. */
  readonly isUp: boolean;
  /** Why it is down. */
  readonly problem: string | undefined;
  /**
   * Resolves once every in-sync replica has the messages. Calls are sent in order and retried without limit, so after a
   * failure a partition may hold some messages twice. Rejects only on an abort, on close, or with MessageRefused. Some
   * of the messages may have been written by then.
   */
  send(messages: ProducerRecord[], signal?: AbortSignal): Promise<void>;
  close(): Promise<void>;
}

/** This process's ownership of one partition, from `open` until a rebalance or an error ends it. */
export interface Assignment {
  readonly partition: number;
  /** Aborted when the assignment ends. Pass it to anything slow, because `close` waits for `open` and `take`. */
  readonly signal: AbortSignal;
  /** Ends the assignment, and opens the partition again after a back-off. */
  reopen(cause: unknown): void;
  /** Everything before `next` is durable. The offset is soon committed to Kafka, only for tools that show lag. */
  markDurable(next: number): void;
}

/** Processes one assigned partition. Its methods are called one at a time, and `close` last. */
export interface PartitionHandler {
  /** The offset to start at. Undefined means the earliest. */
  readonly from: number | undefined;
  /** Never given an empty list. `latest` is the offset that the partition's next new message will get. */
  take(messages: ConsumerRecord[], latest: number): Promise<void>;
  /** Called when a fetch brought nothing, and every message before `latest` has been taken. */
  idle?(latest: number): Promise<void> | void;
  /** Offset `wanted` is gone: it expired, or the topic was recreated. Reading resumes at `range.earliest`. */
  lost?(wanted: number, range: OffsetRange): Promise<void> | void;
  close(): Promise<void>;
}

export interface Subscription {
  /** The full name, including any prefix. The same goes for `topic`. */
  group: string;
  topic: string;
  /**
   * Called for each assigned partition after each join, and again after a back-off if it or its handler throws. A
   * process never has a partition open twice, but the previous owner may not yet know that it has lost it.
   */
  open(assignment: Assignment): Promise<PartitionHandler>;
}

export interface Consumer {
  /** True while the consumer is in its group and the coordinator answered the last heartbeat. */
  readonly isUp: boolean;
  /** Why it is down, or why a partition is not moving. */
  readonly problem: string | undefined;
  /** Closes every handler, then leaves the group, so that others take over at once. */
  close(): Promise<void>;
}

/** Everything that spoor needs from Kafka. `connectKafka` makes one. */
export interface KafkaClient {
  /** True if a broker answered the latest check, which runs every few seconds. */
  readonly isUp: boolean;
  /** Why it is down. */
  readonly problem: string | undefined;
  /**
   * Creates the missing topics, now and whenever they vanish, and returns each topic's actual partition count. Waits
   * for as long as Kafka is down. Throws a UserError if Kafka refuses.
   */
  ensureTopics(specs: TopicSpec[], signal?: AbortSignal): Promise<Map<string, number>>;
  /** Each producer has its own connection, and orders only its own messages. */
  producer(): Producer;
  consume(subscription: Subscription): Consumer;
  /** One range for each partition. Rejects if Kafka is down or has no such topic. */
  offsets(topic: string): Promise<OffsetRange[]>;
  /** Closes its producers and consumers too. */
  close(): Promise<void>;
}
