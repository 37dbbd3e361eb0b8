import { Check, Link } from 'lucide-react'
import { type ReactElement, useEffect, useState } from 'react'

const CONFIRMATION_MS = 1600

export function CopyLink({ label }: { label: string }): ReactElement {
  const [copied, setCopied] = useState(false)

  useEffect(() => {
    if (!copied) return
    const timer = setTimeout(() => setCopied(false), CONFIRMATION_MS)
    return () => clearTimeout(timer)
  }, [copied])

  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(location.href)
      setCopied(true)
    } catch {
      // There is no clipboard on plain HTTP, and a browser may refuse it anywhere.
      prompt('Copy this link', location.href)
    }
  }

  const text = copied ? 'Copied' : label
  return (
    <button type="button" className="button" aria-label={text} title="Copy the link to this room" onClick={copy}>
      {copied ? <Check size={16} /> : <Link size={16} />}
      <span>{text}</span>
    </button>
  )
}
