import { z } from 'zod';

const MAX_PAGE_ITEMS = 500;

export const pageQuerySchema = z.strictObject({
  limit: z.coerce.number().int().min(1).max(MAX_PAGE_ITEMS).default(100).describe('The most items in one page.'),
  cursor: z.string().max(1024).optional().describe('The `next` value of the previous page.'),
});
export type PageQuery = z.output<typeof pageQuerySchema>;

export interface Page<Item> {
  items: Item[];
  total: number;
  next: string | null;
}

export function pageSchema<Item>(
  item: z.ZodType<Item>,
): z.ZodObject<{ [Field in keyof Page<Item>]: z.ZodType<Page<Item>[Field]> }> {
  return z.object({
    items: z.array(item),
    total: z.int().describe('The number of items on all pages together.'),
    next: z.string().nullable().describe('The cursor of the next page; null on the last.'),
  });
}

/** A query parameter that matches any of several values, given as `op=read,list` or `op=read&op=list`. */
export function listFilter<Value>(value: z.ZodType<Value, string>): z.ZodType<Value[] | undefined> {
  return z.preprocess((given) => String(given).split(','), z.array(value)).optional();
}

export const booleanFilter = z.stringbool({ error: 'expected true or false' }).optional();

export const idParams = (description: string): z.ZodObject<{ id: z.ZodString }> =>
  z.object({ id: z.string().describe(description) });

export const incidentParams = idParams("The incident's id, or a unique start of it, with or without `inc_`.");

export const errorSchema = z
  .object({ statusCode: z.int(), error: z.string(), message: z.string().describe('What is wrong, and what to do.') })
  .meta({ id: 'Refusal' });
