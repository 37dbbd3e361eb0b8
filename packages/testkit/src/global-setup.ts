import { chmodSync } from 'node:fs'
import { dirname } from 'node:path'
import { tempDir } from './temp-dir.ts'

/**
 * Gives a run of the tests a temp folder of its own. The CDK, Chromium and any program that a test kills leave files
 * there, which so go with the run.
 */
export function setup(): void {
  const folder = tempDir()
  // Under root, Postgres and nginx run as another user, who must be able to pass through.
  for (const path of [dirname(folder), folder]) chmodSync(path, 0o711)
  process.env.TMPDIR = folder
}
