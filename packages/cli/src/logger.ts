import pino, { type LevelWithSilent, type Logger } from 'pino'

const MAX_UNWRITTEN_BYTES = 1024 * 1024

/** Logs one JSON object a line to stdout. */
export function createLogger(level: LevelWithSilent): Logger {
  const destination = pino.destination({ sync: true, maxLength: MAX_UNWRITTEN_BYTES })
  // A log that cannot be written, as on a full disk, must not take the server down.
  destination.on('error', () => {})
  const formatters = { level: (label: string) => ({ level: label }) }
  return pino({ level, formatters, timestamp: pino.stdTimeFunctions.isoTime }, destination)
}
