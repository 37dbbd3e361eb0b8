/** With source maps on, declarations are made to name a map too, although none is written for them. */
const noDeclarationMaps = {
  name: 'no-declaration-maps',
  generateBundle(_options, bundle) {
    for (const file of Object.values(bundle)) {
      if (file.fileName.endsWith('.d.ts')) file.code = file.code.replace(/^\/\/# sourceMappingURL=.*/m, '')
    }
  },
}

/** What every library's tsdown.config.js starts from. Private workspace packages are bundled from source. */
export const library = {
  entry: ['src/index.ts'],
  format: 'esm',
  target: 'es2022',
  fixedExtension: false,
  sourcemap: true,
  // Only what index.ts exports is public, less the members that are marked @internal.
  dts: { entry: ['src/index.ts'], oxc: { stripInternal: true } },
  plugins: [noDeclarationMaps],
  // On a busy machine it warns of nothing but that.
  checks: { pluginTimings: false },
}

/**
 * The same declarations serve CommonJS, which saves a second pass. Yjs and its kin describe their CommonJS builds with
 * an ES module's types, which TypeScript lets a CommonJS file import only by this attribute.
 */
const commonJsDeclarations = {
  name: 'commonjs-declarations',
  generateBundle(_options, bundle) {
    const source = bundle['index.d.ts']?.code.replace(
      /^import (?:type )?(.* from "(?:yjs|y-protocols|lib0)(?:\/.*)?");$/gm,
      'import type $1 with { "resolution-mode": "import" };',
    )
    if (source) this.emitFile({ type: 'asset', fileName: 'index.d.cts', source })
  },
}

/** A library that users install. `require('yjs')` and `import 'yjs'` load two copies, so each needs a build that does as it does. */
export const publicLibrary = {
  ...library,
  format: { esm: {}, cjs: { dts: false } },
  plugins: [...library.plugins, commonJsDeclarations],
}
