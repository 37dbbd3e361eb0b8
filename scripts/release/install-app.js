// Installs the dependencies of out/app, at the versions of its lockfile.
import { pnpm } from '../pnpm.js'

// When npm packs, it drops symbolic links, and hard links can hang it.
const plainFiles = ['--config.node-linker=hoisted', '--package-import-method=copy']
pnpm('install', '--dir=out/app', '--ignore-workspace', '--frozen-lockfile', '--prod', '--ignore-scripts', ...plainFiles)
