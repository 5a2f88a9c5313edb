import type { SourceHealth } from '../../../../collectors/collector.js';
import type { LogPairing } from '../../../../collectors/merging/log-pairing.js';
import type { EventsEntry } from '../../../../model/journal.js';
import type { StateRow } from '../../../../model/state.js';
import type { StateStore } from '../../../adapters/state-store.js';
import type { Config } from '../../../config/config.js';
import type { Host } from '../runtime.js';
import type { Sender } from '../transport/transport.js';
import { createCollector, PollLoop } from './poll-loop.js';
import { PushHandler } from './push-handler.js';
import type { RecordChecker } from './receipt-warnings.js';

/** Takes in all input, polled or pushed. Source positions are loaded from `state`, and saved with their batches. */
export class Ingestion {
  readonly pushes: PushHandler;
  pollLoop: PollLoop | undefined;

  constructor(
    private readonly host: Pick<Host, 'log' | 'config' | 'onFailure'>,
    private readonly sender: Sender,
    private readonly state: StateStore,
    saved: StateRow[],
    checkRecords?: RecordChecker,
  ) {
    const observe = (entry: EventsEntry): void => this.pollLoop?.collector.observe(entry);
    const pairing = (): LogPairing | undefined => this.pollLoop?.collector.pairing;
    const logTimes = (): number[] => this.pollLoop?.collector.logTimes() ?? [];
    const config = (): Config => host.config();
    this.pushes = new PushHandler({ sender, config, observe, pairing, logTimes, checkRecords }, saved);
  }

  /** Reads the sources of the config in force, from their committed positions. */
  async start(): Promise<void> {
    const collector = createCollector(this.host.config(), await this.state.load('daemon'));
    for (const entry of this.pushes.lastEntries()) collector.observe(entry);
    this.pollLoop = new PollLoop(collector, this.sender, this.host.log);
    this.pollLoop.ended.catch(this.host.onFailure);
    await this.pollLoop.started;
  }

  /** Resolves once all that was read is durable, or has failed. */
  async stop(): Promise<void> {
    await this.pollLoop?.stop().catch(() => {});
  }

  sources(): SourceHealth[] {
    return [...(this.pollLoop?.collector.health() ?? []), ...this.pushes.health()];
  }
}
