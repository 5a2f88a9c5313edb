import { UserError } from '../../../../model/errors.js';
import { type PlaceFilter, typedPlace } from '../../../archive/query/place-filter.js';
import { HttpError } from './http-error.js';

/** The place that a request's `store` and `prefix` name together. Without a prefix, it is the store's root. */
export function placeParam({ store, prefix = '/' }: { store?: string; prefix?: string }): PlaceFilter {
  try {
    return typedPlace(prefix, store);
  } catch (error) {
    throw error instanceof UserError ? new HttpError(400, `prefix: ${error.message}`) : error;
  }
}
