// Installs the dependencies of out/app, at the versions of its lockfile.
import { pnpm } from '../run.js'

// The files are plain copies, because npm drops symbolic links when it packs, and hard links can hang it.
const plainFiles = ['--config.node-linker=hoisted', '--package-import-method=copy']
pnpm('install', '--dir=out/app', '--ignore-workspace', '--frozen-lockfile', '--prod', '--ignore-scripts', ...plainFiles)
