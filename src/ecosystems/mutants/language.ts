import type { Node } from './tree.ts';

export interface MutationRules {
  paths: RegExp;
  /** A grammar is large, so it is loaded only when a file needs it. */
  load: () => Promise<{ language: Language }>;
}

/** Another text for one node. */
export interface Edit {
  node: Node;
  text: string;
  /** What a report shows, where `text` has more in it only to satisfy the compiler. */
  shown?: string;
  /** The mutant is less telling, so it is used only on a line that has nothing better. */
  lastResort?: boolean;
}

export type Replacement = Omit<Edit, 'node'>;

/** One language's grammar, and the ways in which its mutants differ from those of the others. */
export interface Language {
  /** `undefined` if the file does not parse. */
  parse: (source: string, path: string) => Node | undefined;
  /** Code to leave alone with all that it holds, beyond comments, types, logs and error messages. */
  ignores: (node: Node) => boolean;
  /** Names of functions and methods, each with one that takes the same arguments and gives another result. */
  counterparts: Readonly<Record<string, string>>;
  /** What goes before a condition to negate it, if not `!`. */
  not?: string;
  /** The values that this node returns from a function, each with a wrong one. */
  returns: (node: Node, path: string) => Edit[];
  /** What takes the place of a statement, if it can be dropped. */
  drop: (node: Node) => Replacement | undefined;
  /** Whether the node counts as a comment although the grammar takes it for code, as an attribute that silences a linter does. */
  isComment?: (node: Node) => boolean;
  throwing: ThrowingRules;
}

/** How a language's code is made to throw. */
export interface ThrowingRules {
  /** A statement that prints `message` and throws it, in such a way that the compiler takes what follows for reachable. */
  statement: (message: string) => string;
  /** A statement that returns, for a language in which tests commonly expect any error at all. */
  returning?: string;
  /** The same rules for code that prints `message` once and goes on, where runners show what passing tests print. */
  printing?: Pick<ThrowingRules, 'statement' | 'around'>;
  /** A space in a string literal, if not `\x20`. */
  escapedSpace?: string;
  /** What goes around an expression, so that it throws first. */
  around?: (message: string) => [open: string, close: string];
  /** What goes between the throwing statement and `next`, if not a space. */
  separator?: (next: Node, source: string) => string;
  /** Whether the node is a function whose body runs when it is called. */
  isFunction: (node: Node) => boolean;
  /** Whether the statement has to stay at the start of its function. */
  staysFirst?: (statement: Node) => boolean;
  /** Whether the node is neither code nor a part of the product: a docstring, or an inline test. */
  skips?: (node: Node) => boolean;
  /** Statements outside functions that only declare, import or export. Tokens are joined by spaces, and `ƒ` is a function. */
  declarations: readonly RegExp[];
}
