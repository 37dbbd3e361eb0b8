// Builds the package in the current folder from its tsdown.config.js. tsdown's own command would warn of Node 20 each time.
import { build } from 'tsdown'

await build({ logLevel: 'warn', configLoader: 'native' })
