// These depend on each other and on the server, so they are kept together. The test beside them holds them to it.

/** Above the longest that a server leaves a socket or a poll quiet, and below the time that it keeps an idle connection. */
export const IDLE_SECONDS = 60

/** Below the balancer's idle time, so that CloudFront never reuses a connection as it closes. */
export const ORIGIN_KEEP_ALIVE_SECONDS = 55

/** Lets a poll end. A WebSocket never ends by itself, so a longer wait would only slow a deploy. */
export const DEREGISTRATION_SECONDS = 30

export const DRAIN_SECONDS = 25

/** The drain, the 15 s for which a server retries a failing store, and a margin. Fargate allows 120 at most. */
export const STOP_SECONDS: number = DRAIN_SECONDS + 15 + 20

/** ECS replaces a task that fails this, so it outlasts the pause of loading a large document. */
export const HEALTH = { intervalSeconds: 10, timeoutSeconds: 5, failures: 3, graceSeconds: 60 } as const
