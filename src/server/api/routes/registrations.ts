import { registrationSchema } from '../../../../model/synthetic.js';
import type { Backend } from '../backend.js';
import { HttpError } from '../http/http-error.js';
import { type Api, requires, V1 } from '../plugin.js';
import { assertStoresExist } from './stores.js';

export function registrationRoutes(api: Api, backend: Backend): void {
  api.post(
    `${V1}/registrations`,
    requires('probe', {
      operationId: 'register',
      tags: ['stores'],
      summary: 'Announce the requests of a probe, a drill or a fetch, so that they are not taken for those of a run',
      body: registrationSchema,
      response: { 200: registrationSchema.pick({ id: true }) },
    }),
    async ({ body }) => {
      if (!backend.register) throw new HttpError(409, 'these logs are finished, so there is nothing to announce');
      await assertStoresExist(backend, [body]);
      await backend.register(body);
      return { id: body.id };
    },
  );
}
