import type { CSSProperties } from 'react'
import { isRecord, oneOf } from '../untrusted.ts'

/** What people are shown in: each is dark enough to carry white text. */
export const TINT_COLORS = {
  coral: '#d1432c',
  amber: '#b26200',
  olive: '#667c12',
  jade: '#12854f',
  teal: '#08808c',
  cobalt: '#1c6be0',
  indigo: '#5b50e6',
  plum: '#a040bd',
  rose: '#d42f73',
} as const
type Tint = keyof typeof TINT_COLORS
const TINTS = Object.keys(TINT_COLORS) as Tint[]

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

export function tinted(tint: Tint): CSSProperties {
  return { '--tint': TINT_COLORS[tint] } as CSSProperties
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
