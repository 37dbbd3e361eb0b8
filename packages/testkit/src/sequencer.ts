import { BaseSequencer, type TestSpecification } from 'vitest/node'

/**
 * The files of packages/e2e/src that take longest. The faults fill every core, so beside them run files that mostly
 * wait or have no tight deadline, and no browser.
 */
const LONGEST = [
  'cluster/dead-server.test.ts',
  'cluster/faults.test.ts',
  'sdk/http.test.ts',
  'package/',
  'aws/template.test.ts',
  'offline/offline.test.ts',
  'dashboard/cluster.test.ts',
  'loadtest/fails.test.ts',
  'dashboard/dev.test.ts',
  'docker/image.test.ts',
  'loadtest/works.test.ts',
  // Then all the others there, and the unit tests last.
  '',
]

function rank({ moduleId }: TestSpecification): number {
  const index = LONGEST.findIndex((path) => moduleId.includes(`/packages/e2e/src/${path}`))
  return index === -1 ? LONGEST.length : index
}

/** Starts long files first, so that no run ends with one of them alone. In a new clone, Vitest goes by a file's size. */
export class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    return (await super.sort(files)).toSorted((a, b) => rank(a) - rank(b))
  }
}
