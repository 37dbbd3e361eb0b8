import { setFlagsFromString } from 'node:v8'
import { runInNewContext } from 'node:vm'

let collect: (() => void) | undefined

/** Collects this thread's garbage now. Left to itself, V8 lets each thread keep 64 MiB and more of dead buffers. */
export function collectGarbage(): void {
  if (!collect) setFlagsFromString('--expose-gc')
  collect ??= runInNewContext('gc') as () => void
  collect()
}
