/** V8 already copies a substring that is shorter than this. */
const MIN_SHARED_CHARS = 13;

/** A deep copy. In V8 a substring points into its source, so keeping one would keep a whole log line in memory. */
export function detached<Value>(value: Value): Value {
  if (typeof value !== 'string') return JSON.parse(JSON.stringify(value));
  // `join` writes its parts into a new string, whereas `+` would only point to them.
  return value.length < MIN_SHARED_CHARS ? value : ([value[0], value.slice(1)].join('') as Value);
}
