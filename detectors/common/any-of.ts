const escaped = (literal: string): string => literal.replace(/[.*+?^${}()|[\]\\]/g, '\\$&');

/** Matches any of the literals. The native engine does that in linear time, and much faster than RE2JS. */
export function anyOf(literals: readonly string[] | undefined, flags = ''): RegExp {
  return new RegExp(literals?.map(escaped).join('|') ?? '', flags);
}
