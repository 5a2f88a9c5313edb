import type { Table, Tables } from '../../../model/state.js';

function aged<Opened extends Pick<Table<unknown, unknown>, 'setAgeRule'>>(table: Opened): Opened {
  table.setAgeRule({});
  return table;
}

/** The tables that detectors get. All that they learn comes from events, so it ages unless they set another rule. */
export function ageingTables(tables: Tables): Tables {
  return {
    open: (...options) => aged(tables.open(...options)),
    openByHash: (...options) => aged(tables.openByHash(...options)),
  };
}
