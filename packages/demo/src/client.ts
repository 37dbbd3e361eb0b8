import { SymphonyClient } from '@symphony/client'

/** Nobody logs in to the demo, so a browser has one user. An app gives the id of whoever is logged in. */
export const client: SymphonyClient = new SymphonyClient(new URL('.', location.href), { offline: { user: 'guest' } })
