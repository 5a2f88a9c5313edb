import { z } from 'zod';
import { durationSchema, MINUTE_MS } from '../../model/time.js';
import { tlsOptionsSchema } from '../../model/tls.js';
import { cronSchema } from '../util/cron.js';
import { awsHostOf, credentialProblem, PROTOCOLS, type Protocol } from './credentials.js';
import { drillShape } from './drill/config.js';
import { fetchShape } from './fetch/config.js';
import { folderSchema } from './folder-schema.js';
import { probeProblems, probeShape } from './probe/config.js';
import { StoreClient } from './store-client.js';

const urlSchema = z
  .url({ protocol: /^https?$/, abort: true, error: "expected the store's address, such as https://dav.example.com/" })
  .refine((text) => {
    const { username, password, search, hash } = new URL(text);
    return !(username || password || search || hash);
  }, 'expected no credential, "?" or "#" in it');

/** The line break at the end of a file is no part of the secret. */
const credentialSchema = z.string().trim();

export const accessSchema = z
  .strictObject({
    url: urlSchema.describe("The address of the store's root, below which the paths of its log lie."),
    protocol: z
      .enum(PROTOCOLS)
      .optional()
      .describe(
        'Needed with any credential, but for a host of Amazon S3. Else `webdav`, unless the server tells a probe otherwise.',
      ),
    region: z.string().min(1).optional().describe("For `s3`. By default the host name's, or else us-east-1."),
    tls: tlsOptionsSchema.optional().describe('The certificates to use.'),
    rate: z.number().min(0.1).max(1000).default(20).describe('The most requests a second.'),
    timeout: durationSchema
      .refine((ms) => ms > 0 && ms <= 10 * MINUTE_MS, 'expected more than 0 and at most 10m')
      .prefault('10s')
      .describe('How long one request may take.'),
    owner: credentialSchema
      .optional()
      .describe("spoor's own credential: `USER:PASSWORD`, `Bearer TOKEN` or `KEY_ID:SECRET`. By default none."),
    credentials: z
      .record(z.string().regex(/^\w[\w.@+-]{0,63}$/), credentialSchema)
      .default({})
      .describe('The credentials that runs hold, by name. A probe tries each, and also none.'),
    places: z.array(folderSchema).max(1000).default([]).describe('The folders to probe.'),
    ...probeShape,
    ...fetchShape,
    drill: folderSchema.optional().describe('The folder that is set aside for drills.'),
    ...drillShape,
    schedule: z
      .strictObject({
        probe: cronSchema.optional().describe('When the daemon probes, as a cron expression in UTC.'),
        drill: cronSchema.optional().describe('When the daemon drills, as a cron expression in UTC.'),
      })
      .default({})
      .describe('What the daemon does by itself. By default nothing.'),
  })
  .superRefine(
    (access, context) => {
      const fail = (path: PropertyKey[], message: string): void => context.addIssue({ code: 'custom', path, message });
      const check = (path: string[], credential: string | undefined): void => {
        const wanted = credential === undefined ? undefined : credentialProblem(credential, protocolOf(access));
        if (wanted) fail(path, `expected ${wanted}`);
      };
      // On a guess, an S3 secret could go out as a password, and into the store's log.
      const hasSecret = access.owner !== undefined || Object.keys(access.credentials).length > 0;
      if (hasSecret && !access.protocol && protocolOf(access) !== 's3')
        fail([], `with a credential, it needs "protocol": ${PROTOCOLS.join(', ')}`);
      check(['owner'], access.owner);
      for (const [name, credential] of Object.entries(access.credentials)) check(['credentials', name], credential);
      for (const { path, message } of probeProblems(access)) fail(path, message);
      if (access.schedule.drill && !access.drill) fail(['schedule', 'drill'], 'needs "drill", the folder to use');
      if (access.drill && !['webdav', 's3'].includes(protocolOf(access))) fail(['drill'], 'needs WebDAV or S3');
      if (access.drill && protocolOf(access) === 's3') {
        const bucket = awsHostOf(new URL(access.url))?.bucket;
        if (access.drill === '/' || (bucket && !access.drill.startsWith(`/${bucket}/`)))
          fail(['drill'], `expected the bucket first, as in /${bucket ?? 'BUCKET'}/drill/`);
      }
    },
    { when: ({ issues }) => issues.length === 0 },
  );
export type AccessConfig = z.output<typeof accessSchema>;

function protocolOf({ url, protocol }: { url: string; protocol?: Protocol }): Protocol {
  return protocol ?? (awsHostOf(new URL(url)) ? 's3' : 'webdav');
}

const clients = new WeakMap<AccessConfig, StoreClient>();

/** The same client for the same config, so that work that runs side by side keeps to one rate. */
export function clientOf(access: AccessConfig): StoreClient {
  const { url, region, tls, rate, timeout: timeoutMs } = access;
  const options = { url: new URL(url), protocol: protocolOf(access), region, tls, rate, timeoutMs };
  const client = clients.get(access) ?? new StoreClient(options);
  clients.set(access, client);
  return client;
}
