// Writes this release's fixtures, by using the product. They are made once, and never again.
import { cpSync, existsSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { tempDir } from '@symphony/testkit'
import { FIXTURES, THIS_RELEASE } from '../testing/releases.ts'

const target = process.argv[2] ?? join(FIXTURES, THIS_RELEASE)
if (existsSync(target)) {
  console.error(`${target} exists, and a release's fixtures never change. Raise the version first.`)
  process.exit(1)
}

const { makeCluster } = await import('./cluster.ts')
const { makeEmbedded } = await import('./embedded.ts')
const { makeOffline } = await import('./offline.ts')
const { makeWire } = await import('./wire.ts')

// Apart, so that a failure leaves no half-made release.
const folder = tempDir()
for (const make of [makeEmbedded, makeCluster, makeOffline, makeWire]) {
  for (const [name, content] of Object.entries(await make(folder))) {
    writeFileSync(join(folder, `${name}.json`), `${JSON.stringify(content, null, 1)}\n`)
  }
}
cpSync(folder, target, { recursive: true })
console.log(`Wrote ${target}`)
