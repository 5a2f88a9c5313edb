import type { FastifyRequest } from 'fastify';
import type { z } from 'zod';
import { listed } from '../../../../model/wording.js';
import { Mutex } from '../../../util/mutex.js';
import type { Authenticator } from '../auth/authenticator.js';
import { createGrant, type Grant, hasExpired, isReservedName, newToken, storedToken } from '../auth/tokens.js';
import type { StoredToken } from '../backend.js';
import { HttpError, orNotFound } from '../http/http-error.js';
import { paginate } from '../http/pagination.js';
import { IdempotentCommand } from '../idempotent-command.js';
import { type Api, type RouteContext, requires, V1 } from '../plugin.js';
import { idParams, pageQuerySchema, pageSchema } from '../schemas/common.js';
import {
  callerSchema,
  isIngest,
  type NewToken,
  newTokenSchema,
  type TokenRecord,
  tokenBodySchema,
  tokenRecordSchema,
} from '../schemas/tokens.js';

const tags = ['tokens'];
const MAX_TOKENS = 1000;

const withoutHash = ({ hash: _hash, ...record }: StoredToken): TokenRecord => record;
const isAdmin = ({ rights }: Grant): boolean => rights.includes('admin');

export function tokenRoutes(api: Api, context: RouteContext, authenticator: Authenticator): void {
  const { backend, ingestHandler, now } = context;
  /** Serialises creation, so that two requests cannot both find a name free. */
  const creation = new Mutex();
  /** Stops two requests from revoking the last two admins. It is separate because creation waits for the journal. */
  const revocation = new Mutex();

  async function create(
    request: FastifyRequest,
    { name, rights, for: lifeMs }: z.output<typeof tokenBodySchema>,
  ): Promise<NewToken> {
    const known = await backend.tokens.load();
    const isTaken = isReservedName(name) || known.some((each) => each.name.toLowerCase() === name.toLowerCase());
    if (isTaken) throw new HttpError(409, `the name "${name}" is taken`);
    if (known.length >= MAX_TOKENS) throw new HttpError(409, `there are ${MAX_TOKENS} tokens; revoke some first`);
    const store = rights.find(isIngest)?.slice('ingest:'.length);
    if (store !== undefined && !ingestHandler?.pushSource(store))
      throw new HttpError(400, `no store "${store}" has a push source`);

    // The audit entry is written first, so that no token can exist without one.
    const command = new IdempotentCommand(backend, request, now(), { honoursKey: false });
    const note = `it has the ${rights.length === 1 ? 'right' : 'rights'} ${listed(rights, rights.length)}`;
    await command.submit({ action: 'token.create', subject: name, note });
    const token = newToken();
    const grant = createGrant(token, name, [...new Set(rights)]);
    const stored = storedToken(grant, request.caller.name, command.time, lifeMs);
    await backend.tokens.put(stored);
    authenticator.invalidateCache();
    return { ...withoutHash(stored), token };
  }

  async function revoke(idOrName: string): Promise<StoredToken> {
    const known = await backend.tokens.load();
    const token = orNotFound(
      known.find(({ id, name }) => [id, name].includes(idOrName)),
      'token; those of the config and the environment are revoked by changing them there',
    );
    const others = known.filter((each) => each !== token && !hasExpired(each, now()));
    if (isAdmin(token) && ![...authenticator.configuredGrants(), ...others].some(isAdmin))
      throw new HttpError(409, 'it is the last admin token; make another first');

    await backend.tokens.delete(token.id);
    authenticator.invalidateCache();
    return token;
  }

  api.get(
    `${V1}/me`,
    requires('token', {
      operationId: 'getCaller',
      tags,
      summary: "Get the name and rights of the caller's token or session",
      response: { 200: callerSchema },
    }),
    ({ caller }) => caller,
  );

  api.get(
    `${V1}/tokens`,
    requires('admin', {
      operationId: 'listTokens',
      tags,
      summary: 'List the tokens that spoor created, newest first',
      querystring: pageQuerySchema,
      response: { 200: pageSchema(tokenRecordSchema) },
    }),
    async ({ query }) => {
      const tokens = (await backend.tokens.load()).map(withoutHash);
      return paginate(tokens, query, 'tokens', ({ createdAt, id }) => `${createdAt} ${id}`);
    },
  );

  api.post(
    `${V1}/tokens`,
    requires('admin', {
      operationId: 'createToken',
      tags,
      summary: 'Create a token, whose secret is returned only once',
      body: tokenBodySchema,
      response: { 201: newTokenSchema },
    }),
    async (request, reply) => reply.code(201).send(await creation.runExclusive(() => create(request, request.body))),
  );

  api.delete(
    `${V1}/tokens/:id`,
    requires('admin', {
      operationId: 'revokeToken',
      tags,
      summary: 'Revoke a token',
      params: idParams("The token's id or name."),
      response: { 200: tokenRecordSchema },
    }),
    async (request) => {
      // The token is revoked before the audit entry is written, so that revoking works while the journal is down.
      const token = await revocation.runExclusive(() => revoke(request.params.id));
      const command = new IdempotentCommand(backend, request, now(), { honoursKey: false });
      await command.submit({ action: 'token.revoke', subject: token.name });
      return withoutHash(token);
    },
  );
}
