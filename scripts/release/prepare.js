// Makes out/app for an install from Git. In its own clone, npm runs this as `prepare` and pnpm as `prepack`.
import { join, resolve } from 'node:path'
import { root, run } from '../pnpm.js'
import { whenChanged } from '../stamp.js'

const { env } = process
const node = (script) => run('node', [script])

function makeApp() {
  node('scripts/build.js')
  // npm prepares a clone twice.
  const inputs = ['packages/cli/dist/.built', 'scripts', 'docker'].map((path) => join(root, path))
  whenChanged(join(root, 'out/.prepared'), inputs, () => {
    node('scripts/release/app.js')
    node('scripts/release/install-app.js')
  })
}

// pnpm runs `prepare` after each install in the workspace, and the build above is one of those.
const afterPnpm = env.SYMPHONY_IN_PNPM || env.npm_config_user_agent?.startsWith('pnpm/')
// In its own clone, npm overrides this setting of .npmrc.
const typedInClone = env.npm_config_package_lock_only === 'true' && env.npm_config_local_prefix === resolve(root)

if (env.npm_lifecycle_event === 'prepack') makeApp()
else if (!afterPnpm) {
  if (typedInClone) node('scripts/install.js')
  else makeApp()
}
