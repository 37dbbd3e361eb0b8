import { defaultServerConditions } from 'vite'
import { defineConfig } from 'vitest/config'

export default defineConfig({
  // Tests import the workspace's packages from source; the processes that they start run the build.
  ssr: { resolve: { conditions: ['symphony-source', ...defaultServerConditions.filter((name) => name !== 'module')] } },
  test: {
    include: ['{packages,dashboard,infra,loadtest}/**/*.test.{ts,tsx}'],
    maxWorkers: 3,
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 20_000, interval: 20 } },
  },
})
