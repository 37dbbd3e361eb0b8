// Runs the project's version of pnpm: `npm run pnpm -- add ...`.
import { pnpm } from './run.js'

// pnpm would run the root's `prepare` script before it has written package.json, and that script's install would fail.
pnpm('--config.ignore-scripts=true', ...process.argv.slice(2))
