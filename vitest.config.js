import { availableParallelism } from 'node:os'
import { defaultServerConditions } from 'vite'
import { defineConfig } from 'vitest/config'
import { LongestFirst } from './packages/testkit/src/sequencer.ts'

export default defineConfig({
  // Tests import the workspace's packages from source; the processes that they start run the build.
  ssr: { resolve: { conditions: ['symphony-source', ...defaultServerConditions.filter((name) => name !== 'module')] } },
  test: {
    include: ['{packages,dashboard,infra,loadtest}/**/*.test.{ts,tsx}'],
    globalSetup: 'packages/testkit/src/global-setup.ts',
    // More than there are cores, since many tests spend their time waiting for a lease, a retry or a heartbeat.
    maxWorkers: Math.min(availableParallelism() + 2, 8),
    // A worker runs file after file, with its modules loaded and its services up.
    isolate: false,
    setupFiles: 'packages/testkit/src/file-setup.ts',
    // The CDK's own check of a template only warns, and is slow to load in each worker. cdk-nag and cfn-lint can fail a test.
    env: { CDK_VALIDATION: 'false' },
    sequence: { sequencer: LongestFirst },
    // These only end a test that hangs. On two busy cores, the longest take half as long.
    testTimeout: 240_000,
    hookTimeout: 240_000,
    // A look at a page is costly: more frequent ones take the processor from what they wait for.
    expect: { poll: { timeout: 30_000, interval: 50 } },
  },
})
