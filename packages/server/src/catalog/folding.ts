// Searches ignore case. Names are folded as they are written, and a search as it is read.

/** A final sigma is the one letter whose lower case depends on its neighbours. */
export function fold(text: string): string {
  return text.normalize('NFC').toLowerCase().replaceAll('ς', 'σ')
}

/** What to search in place of a name. Null where SQL's `lower`, which knows only ASCII, will do. */
export function foldedName(name: string): string | null {
  return /\P{ASCII}/u.test(name) ? fold(name) : null
}
