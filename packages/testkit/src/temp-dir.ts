import { mkdtempSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterExit } from './after-exit.ts'

let root: string | undefined

/** A new, empty folder. It is removed when this process ends. */
export function tempDir(): string {
  if (root === undefined) {
    root = mkdtempSync(join(tmpdir(), 'symphony-test-'))
    // A child that is only now being killed can still add a file, hence the second try.
    afterExit('rm -rf "$1" || { sleep 1; rm -rf "$1"; }')(root)
  }
  return mkdtempSync(join(root, 'dir-'))
}
