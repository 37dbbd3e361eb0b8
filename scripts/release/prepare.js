// npm runs this in its own clone when it installs from Git, and then packs out/app.
import { join } from 'node:path'
import { root, run } from '../pnpm.js'
import { whenChanged } from '../stamp.js'

// pnpm runs it too, after each install in the workspace, and the build below is one of those.
if (!process.env.SYMPHONY_IN_PNPM && !process.env.npm_config_user_agent?.startsWith('pnpm/')) {
  const node = (script) => run('node', [script])
  node('scripts/build.js')
  // npm prepares a clone twice.
  const inputs = ['packages/cli/dist/.built', 'scripts', 'docker'].map((path) => join(root, path))
  whenChanged(join(root, 'out/.prepared'), inputs, () => {
    node('scripts/release/app.js')
    node('scripts/release/install-app.js')
  })
}
