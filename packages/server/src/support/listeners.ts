import type { EventEmitter } from 'node:events'
import type { Cancel } from './clock.ts'

/** Adds the listeners, and gives what removes them all. */
export function listenTo<Events extends Record<keyof Events, unknown[]>>(
  events: EventEmitter<Events>,
  listeners: NoInfer<{ [Name in keyof Events]?: (...args: Events[Name]) => void }>,
): Cancel {
  const untyped = events as EventEmitter
  const entries = Object.entries(listeners) as Array<[string, () => void]>
  for (const [name, listener] of entries) untyped.on(name, listener)
  return () => {
    for (const [name, listener] of entries) untyped.off(name, listener)
  }
}
