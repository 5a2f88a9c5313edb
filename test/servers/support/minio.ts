import { S3Client } from '@aws-sdk/client-s3';
import { MINIO_CREDENTIALS, minio } from '../../../scripts/services/servers.js';
import { freePort } from './install.js';
import { startService } from './service.js';

/** The same as vitest.config.ts puts in the environment, so the CLI needs only the endpoint. */
export { MINIO_CREDENTIALS };

/**
 * A real MinIO on loopback, with an empty disk and a client for it. `env` can turn on its audit webhook, say. `stop`
 * ends it for good; `service` takes it away and brings it back.
 */
export async function startMinio(env: Record<string, string> = {}, givenPort?: number) {
  const port = givenPort ?? (await freePort());
  const endpoint = `http://127.0.0.1:${port}`;
  const service = await startService('minio', (folder) => minio({ folder, port, env }));
  const client = new S3Client({
    endpoint,
    region: 'us-east-1',
    forcePathStyle: true,
    credentials: MINIO_CREDENTIALS,
    requestChecksumCalculation: 'WHEN_REQUIRED',
    responseChecksumValidation: 'WHEN_REQUIRED',
  });
  async function stop() {
    client.destroy();
    await service.remove();
  }
  return { endpoint, client, service, stop };
}
