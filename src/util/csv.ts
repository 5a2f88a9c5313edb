import { escapeControls } from '../../model/escape.js';

export type CsvCell = string | number | undefined;

/** One row with its line end. Text stays text in a spreadsheet. */
export function csvLine(cells: readonly CsvCell[]): string {
  return `${cells.map(csvCell).join(',')}\r\n`;
}

/**
 * Quotes a cell, and puts an apostrophe before text that a spreadsheet would run as a formula. It does so after each
 * semicolon too, because some spreadsheets split cells there despite the quotes.
 */
function csvCell(value: CsvCell): string {
  if (typeof value !== 'string') return `${value ?? ''}`;
  const text = escapeControls(value).replace(/(^|;)(?=[\s"]{0,64}[=+\-@＝＋－＠]|[\s"]{65})/g, "$1'");
  return `"${text.replaceAll('"', '""')}"`;
}
