// Skips an install or a build whose inputs have not changed. A stamp is a file that holds the hash of those inputs.
import { createHash } from 'node:crypto'
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'

const NOT_INPUT = /^(node_modules|dist|testing|cdk\.out|\..*|.*\.test\.tsx?)$/

function addTo(hash, path) {
  if (!statSync(path).isDirectory()) return hash.update(path).update(readFileSync(path))
  for (const name of readdirSync(path).sort()) if (!NOT_INPUT.test(name)) addTo(hash, join(path, name))
}

/** Runs `work` unless the file `stamp` says that it already ran on the same inputs. */
export function whenChanged(stamp, inputs, work) {
  const hash = createHash('sha256')
  for (const input of inputs) addTo(hash, input)
  const digest = hash.digest('hex')
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === digest) return
  work()
  writeFileSync(stamp, digest)
}
