import { z } from 'zod';
import { HttpError } from '../../api/http/http-error.js';
import { decodeCursor, encodeCursor } from '../../api/http/pagination.js';
import { ACTOR_LISTS, type ActorList } from '../schemas.js';
import type { ListPosition } from './newest-page.js';

const partsSchema = z.tuple([z.enum(ACTOR_LISTS), z.coerce.number(), z.coerce.number()]);

/** Where one of an actor's lists goes on. */
export interface ActorCursor extends ListPosition {
  list: ActorList;
}

export function encodeActorCursor({ list, time, ordinal }: ActorCursor): string {
  return encodeCursor('actor', `${list} ${time} ${ordinal}`);
}

export function decodeActorCursor(cursor: string | undefined): ActorCursor | undefined {
  if (cursor === undefined) return undefined;
  const parts = partsSchema.safeParse(decodeCursor(cursor, 'actor')?.split(' '));
  if (!parts.success) throw new HttpError(400, 'cursor: expected a "next" of an earlier answer');
  const [list, time, ordinal] = parts.data;
  return { list, time, ordinal };
}
