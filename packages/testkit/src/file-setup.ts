// Runs before each test file. A worker runs many, and none may see what an earlier one has stubbed.
import { vi } from 'vitest'

vi.useRealTimers()
vi.restoreAllMocks()
vi.unstubAllEnvs()
vi.unstubAllGlobals()
