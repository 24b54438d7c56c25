import { type Node, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';
import { InputError } from '../../../../lib/errors/errors.ts';

/** A JSON file as people write it, with comments and trailing commas, and errors that say where. */
export class JsonTree {
  readonly root: Node;
  readonly #file: string;
  readonly #source: string;

  constructor(file: string, source: string) {
    this.#file = file;
    this.#source = source;
    const errors: ParseError[] = [];
    // A space takes the place of a byte order mark, so that offsets stay true.
    const root = parseTree(source.replace(/^\ufeff/, ' '), errors, { allowTrailingComma: true });
    const [syntax] = errors;
    if (syntax || !root) {
      const fault = printParseErrorCode(syntax?.error ?? 4).replace(/\B[A-Z]/g, ' $&');
      throw this.#refusal(syntax?.offset ?? 0, fault.toLowerCase());
    }
    this.root = root;
  }

  refuse(node: Node, fault: string): InputError {
    return this.#refusal(node.offset, `\`${pathOf(node) || 'the file'}\`: ${fault}`);
  }

  #refusal(offset: number, fault: string): InputError {
    const lines = this.#source.slice(0, offset).split('\n');
    return new InputError(
      `\`${this.#file}\`, line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}: ${fault}.`,
    );
  }
}

/** An object's fields, in the file's order. */
export function fieldsOf(node: Node): { name: string; value: Node }[] {
  const properties = node.type === 'object' ? (node.children ?? []) : [];
  return properties.flatMap(({ children: [key, value] = [] }) => (value ? [{ name: String(key?.value), value }] : []));
}

/** The first of the named fields that holds something. `user_stories` and `UserStories` are both `userstories`. */
export function fieldOf(
  node: Node,
  names: readonly string[],
  isUsable: (value: Node) => boolean = () => true,
): Node | undefined {
  const fields = fieldsOf(node).filter(({ value }) => value.type !== 'null' && value.value !== '' && isUsable(value));
  return names.flatMap(
    (wanted) => fields.findLast(({ name }) => name.toLowerCase().replace(/[\s_-]/g, '') === wanted) ?? [],
  )[0]?.value;
}

function pathOf(node: Node): string {
  const { parent } = node;
  if (!parent) return '';
  if (parent.type === 'array') return `${pathOf(parent)}[${parent.children?.indexOf(node)}]`;
  return parent.type === 'property'
    ? [pathOf(parent), parent.children?.[0]?.value].filter(Boolean).join('.')
    : pathOf(parent);
}
