import type { DetectorName } from '../../../model/detector-settings.js';
import type { Finding } from '../../../model/finding.js';
import type { Settings } from '../../../model/settings.js';
import type { Table, Tables } from '../../../model/state.js';
import { tuningOf } from '../../../model/tuning.js';
import type { LiveSettings } from '../state/live-settings.js';

/** Takes findings out of shadow once the settings no longer put them there. */
export class Shadow {
  /** When a store or a detector last left shadow. */
  private readonly leftAt: Table<number>;

  constructor(
    tables: Tables,
    private readonly config: LiveSettings,
    private readonly detectors: readonly DetectorName[],
  ) {
    this.leftAt = tables.open('left-shadow', 1);
  }

  /** Call this once the settings have replaced `before`. */
  noteChange(before: Settings, time: number): void {
    const hasLeft = (store: string, name: DetectorName): boolean =>
      tuningOf(before, store, name).mode === 'shadow' && this.config.tuningOf(store, name).mode === 'on';
    // The empty name stands for the stores that neither config names.
    const stores = ['', ...Object.keys({ ...before.stores, ...this.config.settings.stores })];
    if (stores.some((store) => this.detectors.some((name) => hasLeft(store, name)))) this.leftAt.set('', time);
  }

  /** Returns whether the finding has now left shadow. The caller saves it. */
  lift(finding: Finding, time: number): boolean {
    if (!finding.isShadow || this.config.tuningOf(finding.store, finding.sign.detector).mode !== 'on') return false;
    Object.assign(finding, { isShadow: false, liveAt: time });
    return true;
  }

  /** In a cluster, a verdict that was given in shadow may arrive after the settings that ended it. */
  liftLate(finding: Finding): boolean {
    const leftAt = finding.isShadow ? this.leftAt.get('') : undefined;
    return leftAt !== undefined && this.lift(finding, leftAt);
  }
}
