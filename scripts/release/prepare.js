// The root's `prepare` script. It runs after each install in a clone, and when another project installs this one from Git.
import { join, sep } from 'node:path'
import { root, run } from '../run.js'

// INIT_CWD is the folder in which the install was started.
const startedInClone = join(process.env.INIT_CWD, sep).startsWith(root)

// An install from Git needs out/app, which `prepack` makes. pnpm runs that script by itself, but npm does not.
if (startedInClone) run('node', ['scripts/install.js'])
else run('npm', ['run', 'prepack'])
