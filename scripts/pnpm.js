// Runs the project's version of pnpm: `npm run pnpm -- add ...`.
import { pnpm } from './run.js'

pnpm(...process.argv.slice(2))
