import { isRecord, oneOf } from '../untrusted.ts'

export const TINTS = ['coral', 'amber', 'olive', 'jade', 'teal', 'cobalt', 'indigo', 'plum', 'rose'] as const
export type Tint = (typeof TINTS)[number]

/** How a person appears to the others. */
export type Profile = { name: string; tint: Tint }

export const MAX_NAME_LENGTH = 40

const ANIMALS = 'Badger Crane Dolphin Falcon Fox Gecko Heron Ibis Koala Lynx Marten Otter Owl Panda Puffin Wren Yak'
const STORAGE_KEY = 'symphony-demo-profile'

export function parseProfile(value: unknown): Profile {
  const { name, tint } = isRecord(value) ? value : ({} as Record<string, unknown>)
  return {
    name: (typeof name === 'string' && name.trim().slice(0, MAX_NAME_LENGTH)) || 'Anonymous',
    tint: oneOf(TINTS, tint) ?? 'indigo',
  }
}

export function initialsOf(name: string): string {
  const words = name.split(/\s+/, 2)
  return words.map(([first = '']) => first.toUpperCase()).join('')
}

/** Kept per tab: a reload is the same person, and a second window is somebody else. */
export function loadProfile(): Profile {
  try {
    const stored = sessionStorage.getItem(STORAGE_KEY)
    if (stored) return parseProfile(JSON.parse(stored))
  } catch {
    // Storage is blocked or holds something else, and a new name will do.
  }
  const tint = pick(TINTS)
  return { name: `${tint.charAt(0).toUpperCase()}${tint.slice(1)} ${pick(ANIMALS.split(' '))}`, tint }
}

export function storeProfile(profile: Profile): void {
  try {
    sessionStorage.setItem(STORAGE_KEY, JSON.stringify(profile))
  } catch {
    // Without storage, the name lasts until the page is reloaded.
  }
}

function pick<T>(choices: readonly T[]): T {
  return choices[Math.floor(Math.random() * choices.length)] as T
}
