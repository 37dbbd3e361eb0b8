import { readFileSync } from 'node:fs'
import Ajv from 'ajv/dist/2020.js'
import addFormats from 'ajv-formats'
import { expect } from 'vitest'

const spec = JSON.parse(readFileSync(new URL('../../../../openapi.json', import.meta.url), 'utf8'))
const ajv = addFormats(new Ajv({ strict: false }))

export const OPERATIONS = Object.entries(spec.paths).flatMap(([path, item]) =>
  Object.entries(item)
    .filter(([method]) => method !== 'parameters')
    .map(([method, { responses }]) => {
      const name = `${method.toUpperCase()} ${path}`
      return { name, pattern: new RegExp(`^${name.replace(/{\w+}/g, '[^/]+')}$`), responses }
    }),
)

const validators = new Map()

function validatorOf(schema) {
  const key = JSON.stringify(schema)
  if (!validators.has(key)) validators.set(key, ajv.compile({ ...schema, components: spec.components }))
  return validators.get(key)
}

/** Fails unless openapi.json describes this answer. Gives the operation's name. */
export function expectDescribed(method, url, { status, headers, body }) {
  const asked = `${method} ${url.split('?')[0]}`
  const operation = OPERATIONS.find(({ pattern }) => pattern.test(asked))
  const found = operation?.responses[status]
  expect(found, `openapi.json has no ${status} for ${asked}`).toBeDefined()
  const { content = { none: {} } } = found.$ref ? spec.components.responses[found.$ref.split('/').at(-1)] : found
  const types = Object.entries(content)
  const [type, { schema = {} }] = types.find(([type]) => headers.get('content-type')?.includes(type)) ?? types[0]
  expect(headers.get('content-type') ?? 'none').toContain(type)
  const validate = validatorOf(schema)
  expect(validate(body), ajv.errorsText(validate.errors)).toBe(true)
  return operation.name
}
