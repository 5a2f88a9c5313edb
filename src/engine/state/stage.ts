import type { Settings } from '../../../model/settings.js';
import type { StateChange, StateRow } from '../../../model/state.js';
import { AgeClock } from './age-clock.js';
import type { LazyChanges } from './lazy-changes.js';
import { LiveSettings } from './live-settings.js';
import { type Evictions, StateTables } from './tables.js';

/** What both stages have: tables that can be saved and restored, and the current settings. */
export abstract class StatefulStage {
  protected readonly tables: StateTables;
  protected readonly config: LiveSettings;
  protected readonly ageClock: AgeClock;

  /** Changes are tracked only if `saved` is given, even empty. Saved settings win over `settings`. */
  constructor(name: string, settings: Settings, saved: readonly StateRow[] | undefined) {
    this.tables = new StateTables(name, saved);
    this.config = new LiveSettings(this.tables, settings);
    this.ageClock = new AgeClock(this.tables, this.config);
  }

  get settings(): Settings {
    return this.config.settings;
  }

  /** The number of rows in its state. */
  get size(): number {
    return this.tables.size;
  }

  /** The rows that changed since the last call. */
  takeChanges(): StateChange[] {
    return [...this.takeLazyChanges()];
  }

  /** The same, for a caller that reads them one by one, or only wants their record freed. */
  takeLazyChanges(): LazyChanges {
    return this.tables.takeLazyChanges();
  }

  /** Its whole state. Serialise the rows before it takes more input. */
  rows(): Iterable<StateRow> {
    return this.tables.all();
  }

  dropped(): Evictions[] {
    return this.tables.dropped();
  }

  /** Call this before the settings are replaced. */
  protected dropStoresMissingFrom(settings: Settings): void {
    for (const store of Object.keys(this.settings.stores)) {
      if (!Object.hasOwn(settings.stores, store)) this.ageClock.dropStore(store);
    }
  }
}
