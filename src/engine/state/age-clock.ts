import { DEFAULT_FORGET_AFTER_MS } from '../../../model/settings.js';
import type { TextTable } from '../../../model/state.js';
import { DAY_MS, dayOf } from '../../../model/time.js';
import type { LiveSettings } from './live-settings.js';
import type { StateTables } from './tables.js';

const MAX_STORES = 1000;

interface StoreDay {
  day: number;
  /** The day of the store's last time, if that was earlier than `day`. */
  behind?: number;
}

/**
 * Ages a stage's tables once a day of event time. Today is the day of the store that is furthest on, so a store whose
 * old logs are being read ages nothing of the others.
 */
export class AgeClock {
  private readonly stores: TextTable<StoreDay>;

  constructor(
    private readonly tables: StateTables,
    private readonly config: LiveSettings,
  ) {
    this.stores = tables.open('store-days', MAX_STORES);
  }

  /** False until the first time, also for state that the first release saved. */
  get hasStarted(): boolean {
    return this.stores.size > 0;
  }

  observe(store: string, time: number): void {
    const day = dayOf(time);
    const known = this.stores.get(store);
    if (known ? known.day === day && known.behind === undefined : this.stores.size === MAX_STORES) return;
    // One earlier time may be a late record. The store has gone back only once it passes a midnight there.
    if (known && day < known.day && day <= (known.behind ?? day)) {
      if (day !== known.behind) this.stores.set(store, { day: known.day, behind: day });
      return;
    }
    this.stores.set(store, { day });
    if (day !== known?.day) this.beginDay();
  }

  /** A store that has left the config must not hold the others up, if its clock was ahead. */
  dropStore(store: string): void {
    this.stores.delete(store);
  }

  private beginDay(): void {
    const days = this.horizonDays();
    if (days !== undefined) this.tables.beginDay(Math.max(...Array.from(this.stores.values(), ({ day }) => day)), days);
  }

  /** No detector loses what its own window still covers. Undefined if nothing ages. */
  private horizonDays(): number | undefined {
    const { config } = this;
    // Settings that the first release saved have no such key.
    const { forgetAfter = DEFAULT_FORGET_AFTER_MS, stores } = config.settings;
    if (forgetAfter === 'off') return undefined;
    const windows = ['', ...Object.keys(stores)].flatMap((store) => [
      ...(['marker', 'relay', 'fan-out', 'coordination-ratio'] as const).map(
        (name) => config.tuningOf(store, name).window,
      ),
      config.tuningOf(store, 'resurrection').memory,
      config.tuningOf(store, 'unclaimed-write').credentialWindow,
    ]);
    return Math.ceil(Math.max(forgetAfter, ...windows) / DAY_MS);
  }
}
