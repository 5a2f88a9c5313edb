import type { ContentEntry, ContentList } from '../../../model/content.js';
import { isFetched } from '../../../model/content-state.js';
import { messageOf } from '../../../model/errors.js';
import type { IncidentRecord } from '../../../model/records.js';
import { MINUTE_MS, SECOND_MS } from '../../../model/time.js';
import { counted } from '../../../model/wording.js';
import type { AccessLookup } from '../../access/fetch/plan.js';
import { findIncident } from '../../investigate/api/run-query.js';
import { gatherInDaemon } from '../../investigate/content/in-daemon.js';
import { citedEntries } from '../../investigate/content/logged-entries.js';
import type { RecordTable } from '../../server/api/backend.js';
import { groupBy } from '../../util/group-by.js';
import { Mutex } from '../../util/mutex.js';
import { pause } from '../../util/timeout.js';
import { isPassDue, type PassRow, passTable } from './content-passes.js';
import type { Job, JobContext } from './scheduler.js';

const POLL_MS = 250;
/** A run of the job ends after this, once it is idle, so that the next one checks that the lease is still ours. */
const WATCH_MS = MINUTE_MS;
const MAX_AT_ONCE = 8;
/** A replay is followed by a pause this many times as long, so that a growing incident never hogs a query process. */
const PAUSE_FACTOR = 4;
const RETRY_MS = 10 * SECOND_MS;

const versionOf = ({ lastAt, findings }: IncidentRecord): string => `${lastAt} ${findings.length}`;

function missedOf(entries: readonly ContentEntry[]): NonNullable<PassRow['missed']> {
  const missed = entries.filter(({ state }) => state === 'failed' || state === 'refused');
  return Array.from(
    groupBy(missed, ({ store }) => store),
    ([store, own]) => ({ store, why: `${counted(own.length, 'entry', 'entries')}: ${own[0].detail}` }),
  );
}

/** Fetches the entries of incidents that have alerted, from the stores with `content.onAlert`. */
class ContentKeeper {
  private readonly table: RecordTable<PassRow>;
  private readonly rows = new Map<string, PassRow>();
  private readonly passes = new Map<string, Promise<void>>();
  private readonly replays = new Mutex();

  constructor(
    private readonly context: JobContext,
    private readonly signal: AbortSignal,
  ) {
    this.table = passTable(context.backend);
  }

  async watch(): Promise<void> {
    const { rows, passes, signal } = this;
    const end = Date.now() + WATCH_MS;
    const wanted = new Set((await this.wantedIncidents()).map(({ id }) => id));
    for (const row of await this.table.load()) {
      if (wanted.has(row.id)) rows.set(row.id, row);
      else await this.table.delete(row.id);
    }
    try {
      while (!signal.aborted && (Date.now() < end || passes.size > 0)) {
        for (const incident of await this.wantedIncidents()) this.startIfDue(incident);
        await pause(POLL_MS, [signal]);
      }
    } finally {
      await Promise.all(passes.values());
    }
  }

  private readonly accessOf: AccessLookup = (store) => {
    const access = this.context.backend.accessOf?.(store);
    return access?.content.onAlert ? access : undefined;
  };

  /** The newest first, since its entries are the likeliest to stand. */
  private async wantedIncidents(): Promise<IncidentRecord[]> {
    const isWanted = ({ alertedAt, mergedInto, resolution, places }: IncidentRecord): boolean =>
      alertedAt !== null && !mergedInto && !resolution && places.some(({ store }) => this.accessOf(store));
    return (await this.context.backend.incidentView()).incidents().filter(isWanted).reverse();
  }

  private startIfDue(incident: IncidentRecord): void {
    const { id } = incident;
    if (this.passes.has(id) || this.passes.size >= MAX_AT_ONCE) return;
    if (!isPassDue(this.rows.get(id), versionOf(incident), Date.now())) return;
    const pass = this.pass(incident).catch((error: unknown) => this.noteFailure(incident, messageOf(error)));
    this.passes.set(
      id,
      pass.finally(() => this.passes.delete(id)),
    );
  }

  private async noteFailure({ id, places }: IncidentRecord, why: string): Promise<void> {
    if (this.signal.aborted) return;
    this.context.log.error({ incident: id, reason: why }, 'could not keep content; will try again');
    const stores = [...new Set(places.map(({ store }) => store))].filter(this.accessOf);
    const missed = stores.map((store) => ({ store, why }));
    const row = { id, version: '', changedAt: Date.now(), notBefore: Date.now() + RETRY_MS, missed };
    this.rows.set(id, row);
    // If the state cannot be written either, the next try reports both.
    await this.table.put(row).catch(() => {});
  }

  private async pass(incident: IncidentRecord): Promise<void> {
    const { context, signal, accessOf } = this;
    const { backend, log } = context;
    const { id } = incident;
    const found = await findIncident(backend, id);
    const gather = (logged: ContentList, retry: 'none' | 'failed'): Promise<ContentList> =>
      gatherInDaemon(backend, found, logged, { fetches: true, withBodies: false, retry, accessOf, signal });

    // A replay can take longer than a wipe, so what the findings cite is fetched first.
    await gather({ entries: citedEntries(found), gaps: [] }, 'none');
    let replayMs = 0;
    const logged = await this.replays.runExclusive(async () => {
      const start = Date.now();
      const list = await backend.queries.run('entries', { found, isQuick: true }, signal);
      replayMs = Date.now() - start;
      return list;
    });
    const { entries } = await gather(logged, 'failed');

    const [last, version, now] = [this.rows.get(id), versionOf(incident), Date.now()];
    const hasChanged = last?.version !== version;
    const missed = missedOf(entries.filter(({ store }) => accessOf(store)));
    const counts = { incident: id, fetched: entries.filter(isFetched).length, missed };
    if (hasChanged && missed.length > 0)
      log.warn(counts, 'some entries could not be fetched; "spoor content" says why');
    else if (!last?.version) log.info(counts, 'kept the content of an incident');
    const row = {
      id,
      version,
      changedAt: hasChanged ? now : last.changedAt,
      notBefore: now + PAUSE_FACTOR * replayMs,
      missed,
    };
    this.rows.set(id, row);
    await this.table.put(row);
  }
}

export function contentJobs(context: JobContext): Job[] {
  const isAskedFor = Object.values(context.config.stores).some(({ access }) => access?.content.onAlert);
  const run = (signal: AbortSignal): Promise<void> => new ContentKeeper(context, signal).watch();
  return isAskedFor ? [{ name: 'content', cron: '* * * * * *', run }] : [];
}
