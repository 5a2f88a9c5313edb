import { z } from 'zod';
import { drillResultSchema, storeDrillsSchema } from '../../../../model/drill.js';
import { drillProgressSchema } from '../../../access/drill/progress.js';
import { drillProgress, recordDrill } from '../drills.js';
import { HttpError } from '../http/http-error.js';
import { type Api, type RouteContext, requires, V1 } from '../plugin.js';
import { assertStoresExist } from './stores.js';

const tags = ['stores'];

export function drillRoutes(api: Api, { backend, now }: RouteContext): void {
  api.get(
    `${V1}/stores/:name/drills/:id`,
    requires('probe', {
      operationId: 'getDrillProgress',
      tags,
      summary: 'Get how far a drill has got on its way from the log to the outputs',
      params: z.object({
        name: z.string().describe("The store's name."),
        id: drillResultSchema.shape.id.describe("The id of the drill's registration."),
      }),
      response: { 200: drillProgressSchema },
    }),
    ({ params }) => drillProgress(backend, params.name, params.id),
  );

  api.post(
    `${V1}/drills`,
    requires('probe', {
      operationId: 'recordDrill',
      tags,
      summary: "Record a drill's result. A failure is a health problem until a drill of that store passes",
      body: drillResultSchema,
      response: { 200: storeDrillsSchema },
    }),
    async ({ body }) => {
      await assertStoresExist(backend, [body]);
      if (body.passed !== body.stages.every(({ passed }) => passed))
        throw new HttpError(400, '"passed" must say whether every stage passed');
      if (body.passed && !(await backend.drillTrail?.(body.id))?.verdict?.alerted)
        throw new HttpError(409, 'no alert of this drill was raised here, so it cannot have passed');
      return recordDrill(backend, body, now());
    },
  );
}
