import { useEffect, useEffectEvent } from 'react'

/** Listens on the window for as long as the component is mounted. */
export function useWindowEvent<K extends keyof WindowEventMap>(
  type: K,
  listener: (event: WindowEventMap[K]) => void,
): void {
  const onEvent = useEffectEvent(listener)
  useEffect(() => {
    const handle = (event: WindowEventMap[K]) => onEvent(event)
    addEventListener(type, handle)
    return () => removeEventListener(type, handle)
  }, [type])
}

/** Whether an event began on or inside an element that matches `selector`. */
export function isIn({ target }: Event, selector: string): boolean {
  return target instanceof Element && target.closest(selector) !== null
}
