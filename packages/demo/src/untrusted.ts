// Anyone in a room can write anything to its document and their presence, so all that is read passes through checks.

/** Far beyond any drawing, and small enough that a browser still renders it. */
export const MAX_COORDINATE = 1_000_000

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

export function isCoordinate(value: unknown): value is number {
  return typeof value === 'number' && Math.abs(value) <= MAX_COORDINATE
}

/** The nearest number that others accept as a coordinate. */
export function toCoordinate(value: number): number {
  return Math.min(MAX_COORDINATE, Math.max(-MAX_COORDINATE, value))
}

export function oneOf<T extends string>(choices: readonly T[], value: unknown): T | undefined {
  return choices.find((choice) => choice === value)
}
