/** Begins each session's bearer token. The dot keeps any other token that spoor makes from beginning with it. */
export const SESSION_PREFIX = 'spoor.session_';
