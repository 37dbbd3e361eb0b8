// Lays a built package out in a folder, as its users get it.
import { cpSync, mkdirSync, writeFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { root } from '../pnpm.js'
import { packages, withNeeded } from '../workspace.js'

const NEEDED_TO_RUN = ['dependencies', 'optionalDependencies']

const without = (object, unwanted) => Object.fromEntries(Object.entries(object).filter(([key]) => !unwanted(key)))

/**
 * No @symphony package is on a registry, so a manifest names none, not even as a peer: npm would look there, and could
 * find a stranger's.
 */
function released({ scripts, devDependencies, ...manifest }) {
  for (const field of [...NEEDED_TO_RUN, 'peerDependencies']) {
    manifest[field] &&= without(manifest[field], (name) => packages.has(name))
  }
  return JSON.parse(JSON.stringify(manifest, (key, value) => (key === 'symphony-source' ? undefined : value)))
}

/** The command only imports what is inside it, and compiles nothing. */
const UNUSED_BY_COMMAND = /\.(cjs|cjs\.map|d\.c?ts)$/

function importOnly({ exports, ...manifest }) {
  const entries = Object.entries(exports).map(([path, entry]) => [path, entry.import?.default ?? entry])
  return { ...manifest, exports: Object.fromEntries(entries) }
}

function write(folder, manifest, target, unwanted) {
  mkdirSync(target, { recursive: true })
  const filter = (path) => basename(path) !== '.built' && !unwanted?.test(path)
  for (const file of manifest.files) cpSync(join(folder, file), join(target, file), { recursive: true, filter })
  cpSync(join(root, 'LICENSE'), join(target, 'LICENSE'))
  writeFileSync(join(target, 'package.json'), `${JSON.stringify(manifest, null, 2)}\n`)
}

export function stageLibrary(name, target) {
  const { folder, manifest } = packages.get(name)
  const exports = without(manifest.exports, (path) => path === './internal')
  // For tools that do not read `exports`.
  const { default: main, types } = exports['.'].require
  const module = exports['.'].import.default
  write(folder, released({ ...manifest, exports, main, module, types }), target)
}

/** What the command and the packages inside it need from the registry: each as `{ field, name, range, neededBy }`. */
export function commandDependencies() {
  return withNeeded('@symphony/cli', NEEDED_TO_RUN).flatMap(({ path, manifest }) =>
    NEEDED_TO_RUN.flatMap((field) =>
      Object.entries(manifest[field] ?? {})
        .filter(([name]) => !packages.has(name) && !name.startsWith('@types/'))
        .map(([name, range]) => ({ field, name, range, neededBy: path })),
    ),
  )
}

/**
 * The workspace's packages that the command needs go whole into dist/node_modules, where Node finds them and their
 * workers and assets, and where no package manager looks. The command takes over their dependencies.
 */
export function stageCommand(target) {
  const [command, ...inside] = withNeeded('@symphony/cli', NEEDED_TO_RUN)
  const merged = Object.fromEntries(NEEDED_TO_RUN.map((field) => [field, {}]))
  for (const { field, name, range, neededBy } of commandDependencies()) {
    merged[field][name] ??= range
    if (merged[field][name] !== range) {
      throw new Error(`${neededBy} needs ${name}@${range}, and another part of the command ${merged[field][name]}`)
    }
  }
  write(command.folder, released({ ...command.manifest, ...merged }), target)
  for (const { folder, manifest } of inside) {
    write(folder, released(importOnly(manifest)), join(target, 'dist/node_modules', manifest.name), UNUSED_BY_COMMAND)
  }
}
