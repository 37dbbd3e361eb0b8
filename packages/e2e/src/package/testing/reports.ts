// What a package promises, as text that changes only when the promise does.
import ts from 'typescript'

/** Bundled declarations without their comments, in an order that does not depend on which file holds what. */
export function declarationsReport(declarations: string): string {
  const file = ts.createSourceFile('index.d.ts', declarations, ts.ScriptTarget.Latest)
  const printer = ts.createPrinter({ removeComments: true, newLine: ts.NewLineKind.LineFeed })
  const print = (node) => printer.printNode(ts.EmitHint.Unspecified, node, file)
  const statements = file.statements.flatMap((node) =>
    ts.isExportDeclaration(node) && node.exportClause
      ? node.exportClause.elements.map((name) => `export { ${print(name)} };`)
      : [print(node)],
  )
  return `${statements.sort().join('\n')}\n`
}

/** A command and those under it, with each flag's variable and default, and none of the wording of the help. */
export function commandReport(command, parents: string[] = []): string {
  const path = [...parents, command.name()]
  const inputs = command.registeredArguments.map((input) => {
    const name = input.name() + (input.variadic ? '...' : '')
    return input.required ? `<${name}>` : `[${name}]`
  })
  const flags = command.options.map(({ flags, mandatory, defaultValue, description }) => {
    // A setting is read after parsing, so only its help names these.
    const setting = /\((SYMPHONY_\w+(?:, default .*?)?)\)/.exec(description)?.[1]
    const facts = [setting, mandatory && 'required', defaultValue !== undefined && `default ${defaultValue}`]
    return `  ${[flags, ...facts.filter(Boolean)].join('  ')}\n`
  })
  const own = `${[...path, ...inputs].join(' ')}\n${flags.sort().join('')}`
  return [own, ...command.commands.map((child) => commandReport(child, path))].join('\n')
}
