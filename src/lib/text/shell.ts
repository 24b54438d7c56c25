import { type Command, forEachChild, parse, type Redirection, type SyntaxNode } from 'unbash';

export interface SimpleCommand {
  /** The program and its arguments, without quotes. Variables, globs and substitutions stay as written. */
  words: string[];
  /** The `NAME=value` words before the program, as written. */
  assignments: string[];
  /** The bodies of the command's here-documents. */
  documents: string[];
  /** The whole command, as written. */
  text: string;
  /** The command is in a substitution, as `ls` is in `echo $(ls)`. */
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
        words: wordsOf(node).map(({ value }) => value),
        assignments: assignmentsOf(node),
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

export interface Word {
  /** As written. */
  text: string;
  /** Without quotes. */
  value: string;
}

/** One command of a chain. */
export interface ChainedCommand {
  /** What joins the command to the one before. */
  separator: ' && ' | '\n';
  /** As written. */
  text: string;
  assignments: string[];
  /** Empty for anything but a plain command, such as a pipeline, a loop or a redirection. */
  words: Word[];
}

/** The commands that a script runs one after another, or `undefined` if it does not parse or has `||` or `&`. */
export function splitChain(script: string): ChainedCommand[] | undefined {
  const { commands, errors } = parse(script);
  if (errors?.length || script.includes('<<')) return undefined;
  const chain: ChainedCommand[] = [];
  for (const { command, background } of commands) {
    if (background || (command.type === 'AndOr' && command.operators.includes('||'))) return undefined;
    const nodes = command.type === 'AndOr' ? command.commands : [command];
    chain.push(...nodes.map((node, index) => chainedCommand(node, script, index === 0 ? '\n' : ' && ')));
  }
  return chain;
}

function chainedCommand(node: SyntaxNode, script: string, separator: ChainedCommand['separator']): ChainedCommand {
  const text = script.slice(node.pos, node.end);
  if (node.type !== 'Command' || node.redirects.length > 0) return { separator, text, assignments: [], words: [] };
  return { separator, text, assignments: assignmentsOf(node), words: wordsOf(node) };
}

function wordsOf({ name, args }: Command): Word[] {
  const words = name ? [name, ...args] : args;
  return words.map((word) => ({ text: word.text, value: word.type === 'Word' ? word.value : word.text }));
}

function assignmentsOf({ prefix }: Command): string[] {
  return prefix.flatMap((word) => (word.type === 'Assignment' ? [word.text] : []));
}

export function joinChain(chain: readonly Pick<ChainedCommand, 'separator' | 'text'>[]): string {
  return chain.map(({ separator, text }, index) => (index === 0 ? text : separator + text)).join('');
}

/** Words in which nothing is expanded. */
export function literal(...values: string[]): Word[] {
  return values.map((value) => ({ text: quote(value), value }));
}

export function lineOf(words: readonly Word[]): string {
  return words.map(({ text }) => text).join(' ');
}

/** Only the shell knows what the word stands for. */
export function isComputed({ text }: Word): boolean {
  return /[$`]|^~/.test(text.replace(/^([\w=-]*)'[^']*'$/, '$1'));
}

/** Text as one shell word, in which nothing is expanded. */
export function quote(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", String.raw`'\''`)}'`;
}

/** A relative path as one shell word, which no program takes for an option. */
export function quotePath(path: string): string {
  return quote(path.replace(/^-/, './-'));
}
