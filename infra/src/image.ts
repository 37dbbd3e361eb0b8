import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { IgnoreMode } from 'aws-cdk-lib'
import { DockerImageAsset, Platform } from 'aws-cdk-lib/aws-ecr-assets'
import { ContainerImage } from 'aws-cdk-lib/aws-ecs'
import type { Construct } from 'constructs'

// This file runs from the package's src or dist. An installed package holds a context; in a clone, the clone is one.
const PACKAGED = fileURLToPath(new URL('../image', import.meta.url))
const CLONE = fileURLToPath(new URL('../..', import.meta.url))
const DOCKERFILE = 'docker/Dockerfile'

export function buildImage(scope: Construct): ContainerImage {
  const directory = [PACKAGED, CLONE].find((context) => existsSync(join(context, DOCKERFILE)))
  if (!directory) throw new Error(`Symphony: ${PACKAGED} holds no ${DOCKERFILE} to build, so give the image prop`)
  const asset = new DockerImageAsset(scope, 'Image', {
    directory,
    file: DOCKERFILE,
    // The tasks' own, whatever machine builds it.
    platform: Platform.LINUX_AMD64,
    ignoreMode: IgnoreMode.DOCKER,
    // Beside .dockerignore: the context is copied into cdk.out, which in a clone lies inside it.
    exclude: ['**/cdk.out'],
  })
  return ContainerImage.fromDockerImageAsset(asset)
}
