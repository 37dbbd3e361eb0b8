import { type ReactNode, useEffect, useId, useRef } from 'react'
import { useAction } from '../data/useAction.ts'
import { Failure } from './Notice.tsx'

interface Props {
  title: string
  verb: string
  danger?: boolean
  children: ReactNode
  action(): Promise<unknown>
  onClose(): void
}

/** A modal question. It stays open, with the reason, if the action fails. */
export function Confirm({ title, verb, danger, children, action, onClose }: Props): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null)
  const id = useId()
  const { run, busy, error } = useAction()
  const close = (): void => dialog.current?.close()
  useEffect(() => dialog.current?.showModal(), [])

  return (
    <dialog ref={dialog} className="panel" aria-labelledby={id} onClose={onClose}>
      <h2 id={id}>{title}</h2>
      <p>{children}</p>
      <Failure error={error} />
      <div className="tools">
        <button type="button" className="button" onClick={close}>
          Cancel
        </button>
        <button
          type="button"
          className={danger ? 'button primary danger' : 'button primary'}
          aria-disabled={busy}
          onClick={() => run(() => action().then(close))}
        >
          {verb}
        </button>
      </div>
    </dialog>
  )
}
