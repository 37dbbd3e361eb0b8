// What a browser tells a page about its life. Elsewhere, none of these ever calls back.

/** Returns a function that stops listening. */
function listen(target: Partial<EventTarget> | undefined, type: string, listener: (event: Event) => void): () => void {
  target?.addEventListener?.(type, listener)
  return () => target?.removeEventListener?.(type, listener)
}

function both(first: () => void, second: () => void): () => void {
  return () => {
    first()
    second()
  }
}

/** Calls `resume` when the network comes back or the tab is shown. */
export function onResume(resume: (networkChanged: boolean) => void): () => void {
  return both(
    listen(globalThis, 'online', () => resume(true)),
    listen(globalThis.document, 'visibilitychange', () => document.hidden || resume(false)),
  )
}

/** Calls `enters` as the page is frozen in the back/forward cache, and `returns` when it is shown again. */
export function onPageCache(enters: () => void, returns: () => void): () => void {
  const ifCached = (action: () => void) => (event: Event) => (event as PageTransitionEvent).persisted && action()
  return both(listen(globalThis, 'pagehide', ifCached(enters)), listen(globalThis, 'pageshow', ifCached(returns)))
}
