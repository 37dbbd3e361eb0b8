import type { ClientMessage, Hello } from '@symphony/protocol'
import type { Authorizer } from '../../access/authorizer.ts'
import type { Context } from '../../context.ts'
import type { Cancel } from '../../support/clock.ts'
import { Refusal } from '../../support/errors.ts'
import type { AdmissionControl } from '../admission.ts'
import type { Handshake, Session } from '../session.ts'
import { SdkHandler } from './handler.ts'

/** Waits for a `symphony.v1` client's hello, and admits the client by what that says. Later messages wait meanwhile. */
export class SdkHandshake implements Handshake {
  readonly close: Cancel
  heldBytes = 0
  readonly #context: Context
  readonly #session: Session
  readonly #admission: AdmissionControl
  readonly #authorizer: Authorizer
  #hasHello = false

  constructor(context: Context, session: Session, admission: AdmissionControl, authorizer: Authorizer) {
    const { clock, timings } = context
    this.#context = context
    this.#session = session
    this.#admission = admission
    this.#authorizer = authorizer
    this.close = clock.after(timings.helloMs, () => session.refuse(new Refusal('unavailable', 'no hello in time')))
  }

  handle(message: ClientMessage): boolean {
    if (this.#hasHello) return false
    if (message.type !== 'hello') throw new Refusal('malformed', 'the first message must be a hello')
    this.#hasHello = true
    this.heldBytes = message.initial?.length ?? 0
    this.close()
    this.#admit(message).catch((error) => this.#session.fail(error))
    return true
  }

  async #admit({ token, generation, initial, clientId }: Hello): Promise<void> {
    const session = this.#session
    const grant = await this.#admission.authorize(session.roomName, token)
    session.authorized()
    if (!session.isConnected) return
    const admission = await this.#admission.admit(session.roomName, grant, { generation, initial })
    session.join(new SdkHandler(this.#context, session, admission, this.#authorizer, clientId))
  }
}
