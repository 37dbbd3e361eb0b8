// What the `cdk` command runs.
import { createApp } from './app.ts'

createApp().app.synth()
