// Installs the dependencies of out/app, as plain folders: npm packs no links.
import { pnpm } from '../pnpm.js'

const alone = ['--dir=out/app', '--ignore-workspace', '--config.node-linker=hoisted']
pnpm('install', ...alone, '--frozen-lockfile', '--prod', '--ignore-scripts')
