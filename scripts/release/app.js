// Writes out/app from what is built. install-app.js then adds its dependencies.
import { join } from 'node:path'
import { root } from '../run.js'
import { stageApp } from './stage.js'

stageApp(join(root, 'out/app'))
