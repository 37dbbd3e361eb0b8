import { fileURLToPath } from 'node:url'
import { type Cluster, INSTALL_TIMEOUT_MS } from '@symphony/testkit'
import { afterAll, beforeAll, describe } from 'vitest'
import { testCluster } from '../testing/services.ts'
import { abilityTests } from './abilities.ts'
import { authenticateTests } from './authenticate.ts'
import { scopedTokenTests } from './scoped.ts'

const WITH_HOOK = { SYMPHONY_HOOKS: fileURLToPath(new URL('testing/app-hooks.js', import.meta.url)) }

let cluster: Cluster
beforeAll(async () => {
  const envOf = (index: number) => (index < 2 ? {} : WITH_HOOK)
  cluster = await testCluster({ servers: 4, env: { SYMPHONY_AUTH: 'on' }, envOf })
}, INSTALL_TIMEOUT_MS)
afterAll(() => cluster?.stop())

const pair = (first: number) => () => ({
  secret: cluster.secret,
  urls: cluster.servers.slice(first, first + 2).map(({ url }) => url),
})

describe('scoped tokens, through a server that forwards', () => scopedTokenTests(pair(0)))
describe('comments and history, through a server that forwards', () => abilityTests(pair(0)))
describe('the authenticate hook, through a server that routes', () => authenticateTests(pair(2)))
