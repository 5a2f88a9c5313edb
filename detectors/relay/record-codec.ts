const SEPARATOR = '|';
/** Each field begins with a letter, so two separators in a row can only end a record. */
const END = SEPARATOR + SEPARATOR;
const FIRST_LETTER = 'a'.charCodeAt(0);

/** A `boolean` is a flag: it is true or left out. */
type FieldType = 'string' | 'number' | 'boolean';

/** The packed records in a text. */
export const recordsIn = (text: string): string[] => text.split(END);

export const firstRecordIn = (text: string): string => text.slice(0, text.indexOf(END));

/** Undefined if one of them could not be packed. */
export function joinRecords(records: readonly (string | undefined)[]): string | undefined {
  return records.includes(undefined) ? undefined : records.join(END);
}

/** Writes a flat object with a letter for each field, as in `a1772618400000|bdav|d`. Its fields keep their order. */
export class RecordCodec<Fields extends object> {
  private readonly byName = new Map<string, { type: FieldType; tag: string }>();
  private readonly byLetter: [name: string, type: FieldType][];

  /** The letters are stored and go by position, so a new field must come last. */
  constructor(types: { [Name in keyof Fields]-?: FieldType }) {
    this.byLetter = Object.entries(types);
    for (const [index, [name, type]] of this.byLetter.entries())
      this.byName.set(name, { type, tag: SEPARATOR + String.fromCharCode(FIRST_LETTER + index) });
  }

  /** Undefined if anything would be lost: a field that it does not know, or a text that holds the separator. */
  pack(record: Fields): string | undefined {
    let text = '';
    for (const name in record) {
      const value = record[name];
      if (value === undefined) continue;
      const field = this.byName.get(name);
      if (field?.type !== typeof value || value === false) return undefined;
      if (typeof value === 'string' && value.includes(SEPARATOR)) return undefined;
      const tag = text ? field.tag : field.tag.slice(SEPARATOR.length);
      text += value === true ? tag : tag + value;
    }
    return text || undefined;
  }

  unpack(text: string): Fields {
    const record: Record<string, string | number | true> = {};
    for (const field of text.split(SEPARATOR)) {
      const [name, type] = this.byLetter[field.charCodeAt(0) - FIRST_LETTER] as [string, FieldType];
      const value = field.slice(1);
      record[name] = type === 'string' ? value : type === 'number' ? Number(value) : true;
    }
    return record as Fields;
  }
}
