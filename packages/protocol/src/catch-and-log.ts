/** Runs an app's listener and logs what it throws, so that the error cannot abort a Yjs transaction or skip others. */
export function catchAndLog(callback: () => void): void {
  try {
    callback()
  } catch (error) {
    console.error('[symphony] A listener threw:', error)
  }
}
