// Replays real editing histories through a real server: `npm run traces -- FOLDER`.
import { readdirSync, statSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { CLIENTS } from './clients.ts'
import { readHistory } from './history.ts'
import { replay } from './replay.ts'

// npm runs scripts at the workspace's root; INIT_CWD is where the user was.
const folder = process.argv[2] ? resolve(process.env.INIT_CWD ?? '.', process.argv[2]) : ''
const isFolder = statSync(folder, { throwIfNoEntry: false })?.isDirectory()
const files = isFolder ? readdirSync(folder).filter((name) => name.endsWith('.json.gz')) : []
if (files.length === 0) {
  console.error('Usage: npm run traces -- FOLDER, with *.json.gz files from https://github.com/josephg/editing-traces')
  process.exit(2)
}

let failed = false
for (const file of files.sort()) {
  for (const [name, enter] of Object.entries(CLIENTS)) {
    try {
      const history = readHistory(join(folder, file))
      const started = performance.now()
      await replay(history, enter)
      const seconds = ((performance.now() - started) / 1000).toFixed(1)
      console.log(`ok ${file} through ${name}: ${history.txns.length} keystrokes, ${seconds} s`)
    } catch (error) {
      failed = true
      console.log(`FAILED ${file} through ${name}: ${error instanceof Error ? error.message : error}`)
    }
  }
}
// After a failure, a client may still be trying to send its edits.
process.exit(failed ? 1 : 0)
