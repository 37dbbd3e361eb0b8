// Installs the workspace's dependencies, unless the lockfile is the same as at the last install.
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { pnpm, root } from './run.js'
import { whenChanged } from './stamp.js'

const [major, minor] = process.versions.node.split('.').map(Number)
if (major < 20 || (major === 20 && minor < 19)) {
  console.error(`Symphony needs Node 20.19 or later; this is ${process.versions.node}.`)
  process.exit(1)
}

whenChanged(join(root, 'node_modules/.installed'), [join(root, 'pnpm-lock.yaml')], () => {
  // Without a lockfile of its own, `npm install` would start from pnpm's node_modules, and work on it for many minutes.
  writeFileSync(join(root, 'package-lock.json'), '{ "lockfileVersion": 3, "packages": {} }\n')
  // No dependency needs its install script, and the root's `prepare` script would run this file again.
  pnpm('install', '--frozen-lockfile', '--prod=false', '--ignore-scripts', '--config.confirmModulesPurge=false')
})
