// Lists the workspace's packages, and which of them need which.
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { root } from './run.js'

const paths = [
  ...readdirSync(join(root, 'packages')).map((name) => `packages/${name}`),
  'dashboard',
  'infra',
  'loadtest',
]

/** The workspace's packages by name: each one's manifest, its folder, and that folder's path from the root. */
export const packages = new Map(
  paths
    // The packages folder may also hold strays, such as .DS_Store or what a removed package left behind.
    .filter((path) => existsSync(join(root, path, 'package.json')))
    .map((path) => {
      const folder = join(root, path)
      const manifest = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'))
      return [manifest.name, { path, folder, manifest }]
    }),
)

/** Lists a package, and then each workspace package that it needs, directly or not, through these manifest fields. */
export function withNeeded(name, fields) {
  const found = new Set([packages.get(name)])
  for (const { manifest } of found) {
    const names = fields.flatMap((field) => Object.keys(manifest[field] ?? {}))
    for (const needed of names) if (packages.has(needed)) found.add(packages.get(needed))
  }
  return [...found]
}
