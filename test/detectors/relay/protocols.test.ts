import { expect, test } from 'vitest';
import builtIn from '../../../config/protocols.json' with { type: 'json' };
import { protocolSchema } from '../../../model/protocol.js';

test('each built-in protocol would be accepted in a config, with all its patterns', () => {
  expect(builtIn.filter((protocol) => !protocolSchema.safeParse(protocol).success)).toEqual([]);
});
