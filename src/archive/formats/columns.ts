import { z } from 'zod';

const MAX_ROWS = 2 ** 20;

type Cell = string | number | boolean | undefined;

/** `plain` stores every value, `repeated` uses dictionary encoding, and `rising` uses delta encoding. */
type ColumnEncoding = 'plain' | 'repeated' | 'rising';

/** Each column has a function that reads its cell, which takes a fraction of the time of a look-up by its name. */
export type TableLayout<Row, Name extends string = string> = Record<
  Name,
  readonly [ColumnEncoding, 'string' | 'number' | 'boolean', (row: Row) => Cell]
>;

// z.array(z.number()) would copy the array, which costs more than parsing the JSON.
const numbers = z.custom<number[]>((value) => Array.isArray(value) && value.every(Number.isSafeInteger));

const columnSchema = z.object({
  values: z.custom<unknown[]>(Array.isArray).optional(),
  picks: numbers.optional(),
  steps: numbers.optional(),
});
type EncodedColumn = z.output<typeof columnSchema>;

export const tableSchema = z.object({
  rows: z.int().min(0).max(MAX_ROWS),
  columns: z.record(z.string(), columnSchema),
});
export type EncodedTable = z.output<typeof tableSchema>;
type Columns<Layout extends TableLayout<never>> = { [Name in keyof Layout]: ReturnType<Layout[Name][2]>[] };

/** A column in which no row has a value is left out. A value that all rows share is stored once. */
export function encodeTable<Row>(rows: readonly Row[], layout: TableLayout<Row>): EncodedTable {
  const columns: Record<string, EncodedColumn> = {};
  for (const [name, [encoding, , cellOf]] of rows.length > 0 ? Object.entries(layout) : []) {
    const first = cellOf(rows[0] as Row);
    if (rows.some((row) => cellOf(row) !== first)) columns[name] = encodeColumn(rows.map(cellOf), encoding);
    else if (first !== undefined) columns[name] = { values: [first] };
  }
  return { rows: rows.length, columns };
}

export function decodeTable<Layout extends TableLayout<never>>(
  { rows, columns }: EncodedTable,
  layout: Layout,
): Columns<Layout> {
  const decoded = Object.entries(layout).map(([name, [, type]]) => [name, decodeColumn(columns[name], rows, type)]);
  return Object.fromEntries(decoded);
}

function encodeColumn(cells: Cell[], encoding: ColumnEncoding): EncodedColumn {
  if (encoding === 'repeated') return encodeDictionary(cells);
  if (encoding === 'rising' && cells.every(Number.isSafeInteger)) {
    const rising = cells as number[];
    return { steps: rising.map((cell, row) => (row === 0 ? cell : cell - (rising[row - 1] as number))) };
  }
  return { values: cells };
}

function encodeDictionary(cells: readonly Cell[]): EncodedColumn {
  const known = new Map<Cell, number>();
  let previous: Cell = Number.NaN;
  let pick = 0;
  const picks = cells.map((cell) => {
    if (cell === previous) return pick;
    previous = cell;
    pick = known.get(cell) ?? known.size;
    if (pick === known.size) known.set(cell, pick);
    return pick;
  });
  return { values: [...known.keys()], picks };
}

/** Throws if a value is not of the type. */
function decodeColumn(column: EncodedColumn | undefined, rows: number, type: string): unknown[] {
  const { values = [undefined], picks, steps } = column ?? {};
  if (steps && type === 'number') {
    let sum = 0;
    return steps.map((step) => (sum += step));
  }
  const cells = values.map((value) => value ?? undefined);
  if (!cells.every((cell) => cell === undefined || typeof cell === type)) throw new Error(`expected a ${type}`);
  if (picks) return picks.map((pick) => cells[pick]);
  return cells.length === 1 ? new Array(rows).fill(cells[0]) : cells;
}
