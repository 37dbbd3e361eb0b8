import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { root } from './pnpm.js'

const paths = [
  ...readdirSync(join(root, 'packages')).map((name) => `packages/${name}`),
  'dashboard',
  'infra',
  'loadtest',
]

/** The workspace's packages by name: each one's manifest, its folder, and that folder's path from the root. */
export const packages = new Map(
  paths
    .filter((path) => existsSync(join(root, path, 'package.json')))
    .map((path) => {
      const folder = join(root, path)
      const manifest = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'))
      return [manifest.name, { path, folder, manifest }]
    }),
)

/** A package, then each of the workspace's that it needs through the given fields of a manifest, however indirectly. */
export function withNeeded(name, fields) {
  const found = new Set([packages.get(name)])
  for (const { manifest } of found) {
    const names = fields.flatMap((field) => Object.keys(manifest[field] ?? {}))
    for (const needed of names) if (packages.has(needed)) found.add(packages.get(needed))
  }
  return [...found]
}
