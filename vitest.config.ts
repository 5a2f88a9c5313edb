import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

// Child processes inherit these, so the AWS SDK never looks for an instance metadata service.
const env = {
  AWS_EC2_METADATA_DISABLED: 'true',
  AWS_REGION: 'us-east-1',
  AWS_ACCESS_KEY_ID: 'spoor-test',
  AWS_SECRET_ACCESS_KEY: 'spoor-test-secret',
  AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
};
for (const name of Object.keys(process.env)) {
  if (name === 'AWS_PROFILE' || name.startsWith('AWS_CONTAINER_CREDENTIALS_')) delete process.env[name];
}

/** These need a real server, start many daemons or play whole simulated worlds. `npm test` leaves them to `test:all`. */
const SLOW_TESTS = [
  'test/servers/**/*.test.ts',
  'test/archive/backup/backup.test.ts',
  'test/archive/query/{commands,history,upgrade}.test.ts',
  'test/cli/triage.test.ts',
  'test/engine/properties.test.ts',
  'test/investigate/commands.test.ts',
  'test/outputs/daemon.test.ts',
  'test/runtime/embedded/{restart,run,runtime}.test.ts',
  'test/server/api/{push,push-protocols}.test.ts',
];

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: 'unit',
          env,
          include: ['test/**/*.test.ts'],
          exclude: SLOW_TESTS,
          testTimeout: 120_000,
          // No test mocks a module, and loading the source again for each file would take a fifth of the time.
          isolate: false,
          // Many of them wait for a child process, so even a small machine has room for two.
          maxWorkers: Math.max(2, availableParallelism() - 1),
        },
      },
      {
        test: {
          name: 'servers',
          env,
          include: SLOW_TESTS,
          // Much of their time goes on waiting for a server or a download.
          maxWorkers: 3,
          sequence: { groupOrder: 1 },
          testTimeout: 300_000,
          hookTimeout: 600_000,
        },
      },
    ],
  },
});
