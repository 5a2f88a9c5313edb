import type { IncomingHttpHeaders } from 'node:http';
import { z } from 'zod';
import { isWebhook, mayProveSecret, provesSecret } from '../auth/webhook-secret.js';
import { type Api, V1 } from '../plugin.js';
import { Admission } from '../push/admission.js';
import { answersFor, hecAnswers, otlpAnswers, PROTOBUF } from '../push/answers.js';
import { MAX_PUSH_BYTES, readPushBody } from '../push/push-body.js';
import { type PushContext, storePushSteps } from '../push/store-push.js';
import { type PushReceipt, receiptSchema } from '../schemas/status.js';

const CI_NEEDS = "a webhook of GitHub, GitLab or Gitea with the secret of the control feed's push source";
const EMPTY_BODY = Buffer.alloc(0);
const HEC_PATH = '/ingest/:store/services/collector';

const rawBody = z.custom<Buffer | null | undefined>();
const params = z.object({ store: z.string().describe('The name of a store that has a push source.') });

const pushSchema = {
  tags: ['push'],
  consumes: ['application/x-ndjson', 'application/json', 'text/plain'],
  body: rawBody.describe('Lines, one JSON document or a JSON array. May be compressed with gzip or zstd.'),
  response: { 200: receiptSchema },
};

const otlpSchema = {
  tags: ['push'],
  consumes: [PROTOBUF, 'application/json'],
  body: rawBody.describe("OTLP's ExportLogsServiceRequest. May be compressed with gzip or zstd."),
  response: {
    200: z
      .object({ partialSuccess: z.object({ rejectedLogRecords: z.string(), errorMessage: z.string() }).optional() })
      .describe("OTLP's ExportLogsServiceResponse, in the request's encoding."),
  },
};

/** Adds the routes that take logs and control records. */
export function pushRoutes(api: Api, context: PushContext): void {
  const { ingestHandler, deny, now } = context;
  // Bodies stay raw: shippers send any content type, and a signature covers the exact bytes.
  api.addContentTypeParser('*', { parseAs: 'buffer' }, (_request, body, done) => done(null, body));
  const admission = new Admission(ingestHandler);
  const takeControl = (headers: IncomingHttpHeaders, body: Buffer, author?: string): Promise<PushReceipt> =>
    admission.take(
      (maxBytes) => readPushBody(headers, body, now(), maxBytes),
      (pushed) => ingestHandler.ingestControl({ ...pushed, author }),
    );

  // Not under /api/v1, where everything needs a bearer token: GitHub cannot send one.
  const storeRoute = { method: 'POST', config: { access: 'ingest' }, bodyLimit: MAX_PUSH_BYTES } as const;
  api.route({
    ...storeRoute,
    url: '/ingest/:store',
    schema: { ...pushSchema, params, operationId: 'ingest', summary: 'Push log lines or a webhook for a store' },
    ...storePushSteps(context, admission, (headers) => answersFor(headers, now)),
  });
  api.route({
    ...storeRoute,
    url: '/ingest/:store/v1/logs',
    schema: { ...otlpSchema, params, operationId: 'ingestOtlp', summary: "Push a store's log with OTLP over HTTP" },
    ...storePushSteps(context, admission, otlpAnswers),
  });
  for (const ending of ['', '/event', '/event/1.0', '/raw', '/raw/1.0']) {
    const summary = "Push a store's log as to Splunk's HTTP Event Collector";
    api.route({
      ...storeRoute,
      url: HEC_PATH + ending,
      schema: { ...pushSchema, params, operationId: 'ingestHec', summary, hide: ending !== '' },
      ...storePushSteps(context, admission, () => hecAnswers),
    });
  }

  // Only webhooks are taken here, so whoever knows the secret cannot claim, sanction or stop.
  api.post(
    '/ci',
    {
      config: { access: 'ingest' },
      bodyLimit: MAX_PUSH_BYTES,
      schema: { ...pushSchema, operationId: 'reportJob', summary: 'Push a webhook about a CI job' },
      onRequest: async (request, reply) => {
        const { headers } = request;
        const mayBeOurs = ingestHandler.controlSecrets().some((secret) => mayProveSecret(secret, headers));
        if (!mayBeOurs || !isWebhook(headers)) throw await deny(request, CI_NEEDS);
        admission.open(request, reply, 'ci');
      },
    },
    async (request) => {
      const { headers } = request;
      const body = request.body ?? EMPTY_BODY;
      if (!ingestHandler.controlSecrets().some((secret) => provesSecret(secret, headers, body))) {
        throw await deny(request, CI_NEEDS);
      }
      return takeControl(headers, body);
    },
  );

  api.post(
    `${V1}/control`,
    {
      config: { access: 'control' },
      bodyLimit: MAX_PUSH_BYTES,
      schema: {
        ...pushSchema,
        operationId: 'fileControl',
        summary: 'Push control records; if one is invalid, none is accepted',
      },
      onRequest: async (request, reply) => admission.open(request, reply, 'control'),
    },
    async ({ headers, body, caller }) => takeControl(headers, body ?? EMPTY_BODY, caller.name),
  );
}
