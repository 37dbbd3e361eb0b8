// Builds each package whose sources changed.
import './install.js'
import { delimiter, join } from 'node:path'
import { root, run } from './run.js'
import { whenChanged } from './stamp.js'
import { packages, withNeeded } from './workspace.js'

// The Dockerfile runs this file without npm, which would put the build tools on the PATH.
const env = { ...process.env, PATH: `${join(root, 'node_modules/.bin')}${delimiter}${process.env.PATH}` }
const sharedInputs = ['pnpm-lock.yaml', 'tsconfig.json', 'scripts/bundle.js', 'scripts/library.js'].map((file) =>
  join(root, file),
)

for (const [name, { folder, manifest }] of packages) {
  if (!manifest.scripts?.build) continue
  // A package may bundle the workspace packages that it uses, so their sources count as its own.
  const sources = withNeeded(name, ['dependencies', 'devDependencies']).map((used) => used.folder)
  whenChanged(join(folder, 'dist/.built'), [...sharedInputs, ...sources], () => {
    console.error(`Building ${name}`)
    run(manifest.scripts.build, [], { cwd: folder, env, shell: true })
  })
}
