import { outlineOf, type Statement } from './outline.ts';
import { parseFile } from './parse-file.ts';
import { type Insertion, insertionsFor, THROWN } from './throwing.ts';
import { lineFinder } from './tree.ts';

/** Statements of a function that run one after another, with no branch between them. */
export interface BasicBlock {
  /** The function's name. A callback counts as a part of the function that holds it. */
  owner: string;
  lines: number[];
  /** What makes the block throw as it starts, with a message that holds `id`. */
  throwing(id: number): Insertion[];
  /** What makes it only print that message, if its language has a rule for that. */
  printing(id: number): Insertion[];
}

/** The blocks of a file's functions. There are none for a language with no parser, or a file that does not parse. */
export async function basicBlocksOf(path: string, source: string): Promise<BasicBlock[]> {
  const file = await parseFile(path, source);
  if (!file) return [];
  const rules = file.language.throwing;
  const printing = rules.printing && { ...rules, ...rules.printing };
  const lineAt = lineFinder(source);
  const message = THROWN.replace(' ', rules.escapedSpace ?? '\\x20');
  const blocks = outlineOf(file).functions.flatMap(({ name, statements }) =>
    splitAtBranches(statements).map((block): BasicBlock => {
      const words = block.flatMap(({ spans }) => spans).filter(({ start, end }) => /\w/.test(source.slice(start, end)));
      return {
        owner: name.replace(/\/+$/, ''),
        lines: [...new Set(words.map(({ start }) => lineAt(start)))],
        throwing: (id) => insertionsFor(block[0].node, rules, `${message} at ${id}.`, source),
        printing: (id) => (printing ? insertionsFor(block[0].node, printing, `${message} at ${id}.`, source) : []),
      };
    }),
  );
  return blocks.filter((block) => block.throwing(0).length > 0);
}

/** `statements` starts with the function's signature, which belongs to its first block. */
function splitAtBranches(statements: readonly Statement[]): [Statement, ...Statement[]][] {
  const blocks: [Statement, ...Statement[]][] = [];
  for (const [index, statement] of statements.entries()) {
    const previous = statements[index - 1];
    const jumps = /^(return|break|continue|throw|raise)$/.test(previous?.tokens[0] ?? '');
    if (index === 1 || (previous?.node.parent === statement.node.parent && !jumps)) blocks.at(-1)?.push(statement);
    else blocks.push([statement]);
  }
  return blocks;
}

/** The ids of the blocks that an output shows to have thrown. */
export function thrownIdsIn(output: string): number[] | undefined {
  const ids = [...output.matchAll(new RegExp(`${THROWN} at (\\d+)\\.`, 'g'))].map(([, id]) => Number(id));
  return ids.length > 0 ? [...new Set(ids)] : undefined;
}
