import { randomBytes } from 'node:crypto'
import { existsSync } from 'node:fs'
import { mkdir, open, opendir, rename, rm, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { CONTINUED, EXTENSION } from './file-names.ts'

/** A name of 256 bytes, all escaped, needs three folders. */
const MAX_DEPTH = 4

const scratchName = (): string => `.symphony-${randomBytes(8).toString('hex')}.tmp`

/** Whether the folder takes `a` and `A` for one name, as is usual on macOS and Windows. */
export async function ignoresCase(folder: string): Promise<boolean> {
  const name = scratchName()
  await writeFile(join(folder, name), '', { flag: 'wx' })
  try {
    return existsSync(join(folder, name.toUpperCase()))
  } finally {
    await rm(join(folder, name))
  }
}

/** Whatever happens, the file holds either all of `bytes` or what it held before. */
export async function writeAtomically(file: string, bytes: Uint8Array): Promise<void> {
  await mkdir(dirname(file), { recursive: true })
  const scratch = join(dirname(file), scratchName())
  try {
    const handle = await open(scratch, 'wx')
    try {
      await handle.writeFile(bytes)
      await handle.sync()
    } finally {
      await handle.close()
    }
    await rename(scratch, file)
  } catch (error) {
    await rm(scratch, { force: true })
    throw error
  }
}

export interface Entry {
  path: string[]
  kind: 'room' | 'folder' | 'other'
}

/** Streams what a backup holds, without the hidden files that systems and interrupted exports leave. */
export async function* entriesOf(root: string, parents: string[] = []): AsyncGenerator<Entry> {
  for await (const entry of await opendir(join(root, ...parents))) {
    const path = [...parents, entry.name]
    if (entry.name.toLowerCase().endsWith(EXTENSION)) yield { path, kind: 'room' }
    else if (entry.name.startsWith('.')) continue
    else if (!entry.isDirectory()) yield { path, kind: 'other' }
    else if (entry.name.endsWith(CONTINUED) && parents.length < MAX_DEPTH) yield* entriesOf(root, path)
    else yield { path, kind: 'folder' }
  }
}
