// The tsdown settings that the workspace's libraries share.

/** Removes the line that names a source map from each declaration file, because tsdown writes no such map. */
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
  // This check would warn of slow plugins whenever the machine is busy.
  checks: { pluginTimings: false },
}

/**
 * Copies the declarations for CommonJS, which saves a second pass. Yjs, y-protocols and lib0 have only an ES module's
 * types, which TypeScript lets a CommonJS file import only with the `resolution-mode` attribute.
 */
const commonJsDeclarations = {
  name: 'commonjs-declarations',
  generateBundle(_options, bundle) {
    for (const { fileName, code } of Object.values(bundle)) {
      if (!fileName.endsWith('.d.ts')) continue
      const source = code.replace(
        /^import (?:type )?(.* from "(?:yjs|y-protocols|lib0)(?:\/.*)?");$/gm,
        'import type $1 with { "resolution-mode": "import" };',
      )
      this.emitFile({ type: 'asset', fileName: fileName.replace(/ts$/, 'cts'), source })
    }
  },
}

/**
 * The settings for a library that users install. `require('yjs')` and `import 'yjs'` load two different copies, so the
 * library is built in both formats, and shares whichever copy its user loads.
 */
export const publicLibrary = {
  ...library,
  format: { esm: {}, cjs: { dts: false } },
  plugins: [...library.plugins, commonJsDeclarations],
}
