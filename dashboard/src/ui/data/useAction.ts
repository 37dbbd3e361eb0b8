import { useState } from 'react'
import { asApiError } from './api.ts'

interface Action {
  busy: boolean
  error: string | undefined
  run(work: () => Promise<unknown>): Promise<void>
}

/** Runs what a button does, one at a time, and keeps why it failed. */
export function useAction(): Action {
  const [state, setState] = useState<{ busy: boolean; error?: string }>({ busy: false })

  async function run(work: () => Promise<unknown>): Promise<void> {
    if (state.busy) return
    setState({ busy: true })
    try {
      await work()
      setState({ busy: false })
    } catch (error) {
      setState({ busy: false, error: asApiError(error).message })
    }
  }

  return { busy: state.busy, error: state.error, run }
}
