// The app is the command as the image and an install from Git hold it: at the lockfile's versions.
import { execFileSync } from 'node:child_process'
import { readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { parse, stringify } from 'yaml'
import { root } from '../pnpm.js'
import { commandDependencies, stageCommand } from './stage.js'

/** The part of the workspace's lockfile that the command needs, as the lockfile of one package. */
function commandLockfile() {
  const whole = parse(readFileSync(join(root, 'pnpm-lock.yaml'), 'utf8'))
  const importer = {}
  const needed = new Set()
  for (const { field, name, neededBy } of commandDependencies()) {
    importer[field] ??= {}
    importer[field][name] ??= whole.importers[neededBy][field][name]
    needed.add(`${name}@${importer[field][name].version}`)
  }
  const packages = {}
  const snapshots = {}
  for (const id of needed) {
    const [withoutPeers] = id.split('(')
    packages[withoutPeers] = whole.packages[withoutPeers]
    snapshots[id] = whole.snapshots[id]
    const { dependencies, optionalDependencies } = snapshots[id]
    for (const entry of Object.entries({ ...dependencies, ...optionalDependencies })) needed.add(entry.join('@'))
  }
  return stringify({ ...whole, importers: { '.': importer }, packages, snapshots })
}

/** Writes all of the app but its dependencies, which depend on the machine that runs it. */
export function stageApp(target) {
  rmSync(target, { recursive: true, force: true })
  stageCommand(target)
  writeFileSync(join(target, 'pnpm-lock.yaml'), commandLockfile())
  writeFileSync(join(target, 'rds-ca.pem'), execFileSync(process.execPath, [join(root, 'docker/rds-ca.js')]))
}

if (process.argv[1] === fileURLToPath(import.meta.url)) stageApp(join(root, 'out/app'))
