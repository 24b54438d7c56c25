import { forEachChild, parse, type Redirection, type SyntaxNode } from 'unbash';

export interface SimpleCommand {
  /** The program and its arguments, without quotes. Variables, globs and substitutions stay as written. */
  words: string[];
  /** The `NAME=value` words before the program, as written. */
  assignments: string[];
  /** The bodies of its here-documents. */
  documents: string[];
  /** The whole command, as written. */
  text: string;
  /** It is in a substitution, as `ls` is in `echo $(ls)`. */
  isNested: boolean;
}

/** Every simple command of a Bash script, in order and at any depth, or `undefined` if the script does not parse. */
export function simpleCommands(script: string): SimpleCommand[] | undefined {
  const commands: SimpleCommand[] = [];
  let isValid = true;
  const visit = (node: SyntaxNode, source: string, isNested: boolean, inherited: string[]): void => {
    if (node.type === 'Script' && node.errors?.length) isValid = false;
    const documents = 'redirects' in node ? [...inherited, ...documentsOf(node.redirects)] : inherited;
    if (node.type === 'Command') {
      commands.push({
        words: [...(node.name ? [node.name] : []), ...node.args].map((word) =>
          word.type === 'Word' ? word.value : word.text,
        ),
        assignments: node.prefix.flatMap((word) => (word.type === 'Assignment' ? [word.text] : [])),
        documents,
        text: source.slice(node.pos, node.end),
        isNested,
      });
    }
    // A script in escaped backticks has positions in a text of its own.
    const text = (node.type === 'Script' && node.source) || source;
    forEachChild(node, (child) => visit(child, text, isNested || child.type === 'Script', documents));
  };
  visit(parse(script), script, false, []);
  return isValid ? commands : undefined;
}

function documentsOf(redirects: readonly Redirection[]): string[] {
  return redirects.flatMap((redirect) => (redirect.type === 'HereDoc' ? [redirect.body.text] : []));
}
