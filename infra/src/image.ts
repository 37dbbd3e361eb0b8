import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { IgnoreMode } from 'aws-cdk-lib'
import { DockerImageAsset, Platform } from 'aws-cdk-lib/aws-ecr-assets'
import { ContainerImage } from 'aws-cdk-lib/aws-ecs'
import type { Construct } from 'constructs'

/** This file runs from infra/src or infra/dist. */
const CLONE = fileURLToPath(new URL('../..', import.meta.url))
const DOCKERFILE = 'docker/Dockerfile'

export function buildImage(scope: Construct): ContainerImage {
  if (!existsSync(join(CLONE, DOCKERFILE))) {
    throw new Error(`Symphony: outside a clone there is no ${DOCKERFILE} to build, so give the image prop`)
  }
  const asset = new DockerImageAsset(scope, 'Image', {
    directory: CLONE,
    file: DOCKERFILE,
    // The tasks' own, whatever machine builds it.
    platform: Platform.LINUX_AMD64,
    ignoreMode: IgnoreMode.DOCKER,
    // Beside .dockerignore: the context is copied into cdk.out, which lies inside it.
    exclude: ['**/cdk.out'],
  })
  return ContainerImage.fromDockerImageAsset(asset)
}
