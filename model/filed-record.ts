import { z } from 'zod';
import { type ControlRecord, controlRecordSchema } from './control.js';
import { unescapePattern } from './pattern.js';
import { addressFault, holderFault, prefixFault, principalFault } from './pattern-faults.js';

type Fields = Record<string, unknown>;
type Fault = [field: string, message: string | undefined];

const isEmpty = (value: unknown): boolean => (value ?? '') === '';

/** Leaves out what is not set, which JSON writers spell as `null`, `""` or `[""]`. */
export function withoutEmptyFields(record: Readonly<Fields>): Fields {
  const entries = Object.entries(record).map(([field, value]): [string, unknown] => [
    field,
    Array.isArray(value) ? value.filter((item) => !isEmpty(item)) : value,
  ]);
  const fields = Object.fromEntries(
    entries.filter(([, value]) => !isEmpty(value) && !(Array.isArray(value) && value.length === 0)),
  );
  // Where a record needs a prefix, an empty one is the store's root.
  const isStop = fields.type === 'stop' || fields.type === 'stop.end';
  const isOptional = isStop && (fields.run ?? fields.group ?? fields.principal) !== undefined;
  return record.prefix === '' && !isOptional ? { ...fields, prefix: '' } : fields;
}

/** A release or an end may name any pattern, so that it can end whatever an earlier version took. */
function faultsOf({ type, prefix, principal, run, group }: Fields): Fault[] {
  if (type === 'release' || type === 'sanction.end' || type === 'stop.end')
    return [['prefix', typeof prefix === 'string' ? addressFault(prefix) : undefined]];
  if (type !== 'claim' && type !== 'sanction' && type !== 'stop') return [];
  const check = (field: string, value: unknown, faultOf: (text: string) => string | undefined): Fault => [
    field,
    typeof value === 'string' ? faultOf(value) : undefined,
  ];
  return [
    check('prefix', prefix, (text) => prefixFault(text, type)),
    check('principal', principal, principalFault),
    // A run may have chosen a name with a star, and must still be stopped.
    ...(type === 'stop' ? [] : [check('run', run, holderFault), check('group', group, holderFault)]),
  ];
}

function checkedFields(input: unknown, context: z.RefinementCtx): unknown {
  if (typeof input !== 'object' || input === null || Array.isArray(input)) return input;
  const fields = withoutEmptyFields(input as Fields);
  for (const [field, message] of faultsOf(fields)) {
    if (message !== undefined) context.addIssue({ code: 'custom', path: [field], message, input: fields[field] });
  }
  return fields;
}

function checkUntil(record: ControlRecord, context: z.RefinementCtx): void {
  if ((record.type !== 'claim' && record.type !== 'sanction') || (record.until ?? record.time) >= record.time) return;
  const message = `it is before the record's own time, so the ${record.type} is never in force`;
  context.addIssue({ code: 'custom', path: ['until'], message, input: record.until });
}

/** The engine takes a stop's prefix as the name of one folder. */
function withPlainStop(record: ControlRecord): ControlRecord {
  const isStop = record.type === 'stop' || record.type === 'stop.end';
  return isStop && record.prefix ? { ...record, prefix: unescapePattern(record.prefix) } : record;
}

/**
 * A control record as it is filed. It refuses what can never match. Records that were taken earlier, as from Kafka,
 * are read by `controlRecordSchema` alone.
 */
export const filedRecordSchema = z
  .preprocess(checkedFields, controlRecordSchema)
  .superRefine(checkUntil, { when: ({ issues }) => issues.length === 0 })
  .transform(withPlainStop);
