import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { ensureAdmin } from '../../../src/runtime/shared/grants.js';
import { createGrant, sha256Hex, storedToken } from '../../../src/server/api/auth/tokens.js';
import { memoryTable } from '../../../src/server/api/memory-backend.js';

/** Gives the token that a start showed, if it showed one. */
async function start(tokens, given = '', now = 0) {
  vi.stubEnv('SPOOR_ADMIN_TOKEN', given);
  onTestFinished(() => void vi.unstubAllEnvs());
  const log = { child: () => log, info: vi.fn(), warn: vi.fn() };
  await ensureAdmin(tokens, log, now);
  return log.warn.mock.calls[0]?.[0].adminToken;
}

describe('the admin token', () => {
  it("is replaced for good by one start with the environment's, which keeps all other tokens", async () => {
    const tokens = memoryTable();
    await tokens.put(storedToken(createGrant('t', 'shipper', ['ingest:dav']), 'admin', 0));
    const lost = await start(tokens);
    expect([await start(tokens), await start(tokens, 'given')]).toEqual([undefined, undefined]);
    const next = await start(tokens);
    expect(next).not.toBe(lost);
    expect((await tokens.load()).map(({ hash }) => hash)).toEqual([sha256Hex('t'), sha256Hex(next)]);
  });

  it('is made anew only once the last has expired', async () => {
    const tokens = memoryTable();
    await tokens.put(storedToken(createGrant('t', 'ops', ['admin']), 'admin', 0, 1000));
    expect([await start(tokens, '', 999), await start(tokens, '', 1000)]).toEqual([
      undefined,
      expect.stringMatching(/^spoor_/),
    ]);
  });
});
