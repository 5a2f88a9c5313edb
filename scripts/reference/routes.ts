import { pino } from 'pino';
import { defaultSettings } from '../../model/settings.js';
import { Engine } from '../../src/engine/engine.js';
import { investigationRoutes } from '../../src/investigate/api/routes.js';
import { createApi } from '../../src/server/api/api.js';
import type { IngestHandler } from '../../src/server/api/ingest-handler.js';
import { memoryBackend } from '../../src/server/api/memory-backend.js';
import type { Access } from '../../src/server/api/plugin.js';
import { consolePlugin } from '../../src/server/console/console.js';
import { code, fieldItem, type JsonSchema, page, sentence } from './markdown.js';

interface Operation {
  summary?: string;
  description?: string;
  'x-access': Access;
  parameters?: { name: string; required?: boolean; description?: string; schema: JsonSchema }[];
  requestBody?: { content: Record<string, { schema: JsonSchema } | undefined> };
}

interface OpenApiDocument {
  paths: Record<string, Record<string, Operation>>;
  components: { schemas: Record<string, JsonSchema> };
}

const ACCESS_IN_WORDS: Partial<Record<Access, string>> = {
  open: 'Needs no token.',
  token: 'Needs any valid token.',
  ingest: "Needs the right `ingest:STORE`, or the store's signature.",
};

/** An API with every optional route. No request is sent to it, so its ingest handler is never called. */
async function openApiDocument(): Promise<OpenApiDocument> {
  const api = createApi({
    backend: memoryBackend(new Engine(defaultSettings())),
    ingestHandler: {} as IngestHandler,
    plugins: [investigationRoutes, consolePlugin()],
    log: pino({ enabled: false }),
    grants: () => [],
  });
  await api.ready();
  const document = api.swagger() as unknown as OpenApiDocument;
  await api.close();
  return document;
}

function blocksOf(route: string, operation: Operation, { components }: OpenApiDocument): string[] {
  const resolve = (schema: JsonSchema): JsonSchema => ({
    ...components.schemas[schema.$ref?.split('/').at(-1) ?? ''],
    ...schema,
  });
  const { summary, description, parameters = [], requestBody, 'x-access': access } = operation;
  const body = resolve(requestBody?.content['application/json']?.schema ?? {});
  const fields = Object.entries((body.properties ?? {}) as Record<string, JsonSchema>).map(([name, schema]) =>
    fieldItem(name, resolve(schema), Boolean(body.required?.includes(name)) && schema.default === undefined),
  );
  const needs = ACCESS_IN_WORDS[access] ?? `Needs the right ${code(access)}.`;
  return [
    `## ${route}`,
    [sentence(summary), sentence(description), needs].filter(Boolean).join(' '),
    parameters
      .map(({ name, schema, description, required = false }) =>
        fieldItem(name, { description, ...resolve(schema) }, required),
      )
      .join('\n'),
    ...(fields.length > 0 ? ['Its body is JSON:', fields.join('\n')] : []),
  ];
}

export async function routesPage(): Promise<string> {
  const document = await openApiDocument();
  return page('Routes', [
    'Every route, with its parameters. `GET /api/v1/openapi.json` also describes the answers. [API](../api.md) has examples.',
    ...Object.entries(document.paths).flatMap(([path, operations]) =>
      Object.entries(operations).flatMap(([method, operation]) =>
        blocksOf(`${method.toUpperCase()} ${path}`, operation, document),
      ),
    ),
  ]);
}
