/** Calls `wake` when the network or the tab comes back, until the function that is returned is called. */
export function onWake(wake: (networkChanged: boolean) => void): () => void {
  const listener = ({ type }: Event) => {
    if (type === 'online' || !document.hidden) wake(type === 'online')
  }
  const each = (method: 'addEventListener' | 'removeEventListener') => {
    globalThis[method]?.('online', listener)
    globalThis.document?.[method]('visibilitychange', listener)
  }
  each('addEventListener')
  return () => each('removeEventListener')
}
