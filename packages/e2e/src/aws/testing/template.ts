// Reads a synthesized template as CloudFormation would, with local values for what AWS would make.
import { createHash } from 'node:crypto'

/** What a `Ref`, or an attribute, gives for each type of resource: `AWS::S3::Bucket`, `AWS::S3::Bucket.Arn`. */
export type StandIns = Record<string, string>

const PSEUDO = {
  'AWS::AccountId': '111111111111',
  'AWS::Partition': 'aws',
  'AWS::Region': 'us-east-1',
  'AWS::StackName': 'Symphony',
  'AWS::URLSuffix': 'localhost',
}

const PRINTABLE = Array.from({ length: 94 }, (_, index) => String.fromCharCode(33 + index))

/** Starts with all the punctuation that the recipe allows, since that is what breaks URLs and lists. */
function generate(id: string, { PasswordLength = 32, ExcludeCharacters = '', ExcludePunctuation = false }) {
  const punctuation = ExcludePunctuation ? [] : PRINTABLE.filter((character) => /[^a-z\d]/i.test(character))
  const characters = [...punctuation, ...createHash('sha512').update(id).digest('hex')]
  const allowed = characters.filter((character) => !ExcludeCharacters.includes(character))
  return allowed.slice(0, PasswordLength).join('')
}

export class Template {
  readonly standIns: StandIns = {}
  readonly #resources

  constructor({ Resources }) {
    this.#resources = Resources
  }

  /** The properties of each resource of a type, with its `id`. */
  all(type: string) {
    const ids = Object.keys(this.#resources).filter((id) => this.#resources[id].Type === type)
    return ids.map((id) => ({ id, ...this.#resources[id].Properties }))
  }

  one(type: string, matches = (_properties) => true) {
    const found = this.all(type).filter(matches)
    if (found.length !== 1) throw new Error(`There are ${found.length} matching ${type}`)
    return found[0]
  }

  /** A value as text. A reference that has no stand-in throws, so nothing that a program needs can go unnoticed. */
  text(value): string {
    return this.#evaluate(value).replace(
      /\{\{resolve:secretsmanager:(secret\/\w+):SecretString:(\w*)::\}\}/g,
      (_, arn, key) => this.#secret(`${arn}:${key}`),
    )
  }

  /** What ECS gives the container that runs a command, and what stands around it. */
  task(command: string) {
    const runs = ({ Command }) => Command?.[0] === command
    const definition = this.one('AWS::ECS::TaskDefinition', (task) => task.ContainerDefinitions.some(runs))
    const container = definition.ContainerDefinitions.find(runs)
    const service = this.one('AWS::ECS::Service', ({ TaskDefinition }) => TaskDefinition.Ref === definition.id)
    const [{ TargetGroupArn, ContainerPort }] = service.LoadBalancers
    const group = this.one('AWS::ElasticLoadBalancingV2::TargetGroup', ({ id }) => id === TargetGroupArn.Ref)
    return {
      command: container.Command,
      balancedPort: ContainerPort,
      healthPath: group.HealthCheckPath,
      roleId: definition.TaskRoleArn['Fn::GetAtt'][0],
      env: () =>
        Object.fromEntries([
          ...container.Environment.map(({ Name, Value }) => [Name, this.text(Value)]),
          ...container.Secrets.map(({ Name, ValueFrom }) => [Name, this.#secret(this.text(ValueFrom))]),
        ]),
    }
  }

  /** Each action that a role may take, with the resources that it may take it on. */
  grants(roleId: string): { action: string; resources: string[] }[] {
    const role = this.one('AWS::IAM::Role', ({ id }) => id === roleId)
    if (role.ManagedPolicyArns) throw new Error(`${roleId} has managed policies, which cannot be read here`)
    const attached = [...this.all('AWS::IAM::Policy'), ...this.all('AWS::IAM::ManagedPolicy')].filter(({ Roles }) =>
      Roles?.some(({ Ref }) => Ref === roleId),
    )
    const statements = [...attached, ...(role.Policies ?? [])].flatMap(({ PolicyDocument }) => PolicyDocument.Statement)
    return statements.flatMap(({ Effect, Action, Resource, Condition }) => {
      if (Effect !== 'Allow' || Condition) throw new Error(`${roleId} has a statement that cannot be judged here`)
      const resources = [Resource].flat().map((resource) => this.text(resource))
      return [Action].flat().map((action) => ({ action, resources }))
    })
  }

  #evaluate(value): string {
    if (typeof value !== 'object') return String(value)
    if (value['Fn::Join']) return value['Fn::Join'][1].map((part) => this.#evaluate(part)).join(value['Fn::Join'][0])
    const [id, attribute] = value['Fn::GetAtt'] ?? [value.Ref]
    const { Type, Properties } = this.#resources[id] ?? {}
    if (Type === 'AWS::SecretsManager::Secret') return `secret/${id}`
    if (Type === 'AWS::SecretsManager::SecretTargetAttachment') return this.#evaluate(Properties.SecretId)
    const standIn = PSEUDO[id] ?? this.standIns[attribute ? `${Type}.${attribute}` : Type]
    if (standIn === undefined) throw new Error(`Nothing stands in for ${JSON.stringify(value)} (${Type})`)
    return standIn
  }

  #secret(reference: string): string {
    const [arn, key] = reference.split(':')
    const { id, GenerateSecretString: recipe } = this.one(
      'AWS::SecretsManager::Secret',
      ({ id }) => arn === `secret/${id}`,
    )
    const generated = generate(id, recipe)
    if (!recipe.GenerateStringKey && !key) return generated
    const fields = { ...JSON.parse(this.text(recipe.SecretStringTemplate)), [recipe.GenerateStringKey]: generated }
    if (key && !(key in fields)) throw new Error(`${id} has no key ${key}`)
    return key ? fields[key] : JSON.stringify(fields)
  }
}
