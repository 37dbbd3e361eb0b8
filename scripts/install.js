// Installs the workspace's dependencies, unless they are those of the lockfile already.
import { existsSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { pnpm, root } from './pnpm.js'
import { whenChanged } from './stamp.js'

const [major, minor] = process.versions.node.split('.').map(Number)
if (major < 20 || (major === 20 && minor < 19)) {
  console.error(`Symphony needs Node 20.19 or later; this is ${process.versions.node}.`)
  process.exit(1)
}

// Without a lockfile of its own, `npm install` would start from pnpm's node_modules, and work on it for many minutes.
const npmLockfile = join(root, 'package-lock.json')
if (!existsSync(npmLockfile)) writeFileSync(npmLockfile, '{ "lockfileVersion": 3, "packages": {} }\n')

whenChanged(join(root, 'node_modules/.installed'), [join(root, 'pnpm-lock.yaml')], () =>
  pnpm('install', '--frozen-lockfile', '--prod=false', '--config.confirmModulesPurge=false'),
)
