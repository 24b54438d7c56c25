import { afterOptions, type Syntax } from '../../../lib/text/arguments.ts';
import { literal, type Word } from '../../../lib/text/shell.ts';
import type { Wrapped } from '../../selection-rules.ts';

const COVERAGE: Syntax = {
  valued:
    /^(?:-[rxnoei]|--(?:reporter|exclude|include|extension|require|lines|branches|functions|statements|src|config|reports?-dir|temp-dir\w*))$/,
  flags: /^(?:-a|--(?:all|100|check-coverage|per-file|clean|cache|silent|skip-full|no-[\w-]+))$/,
};
const NODE: Syntax = {
  valued: /^(?:-[rC]|--(?:require|import|(?:experimental-)?loader|conditions|env-file))$/,
  flags: /^--(?:experimental-[\w-]+|no-[\w-]+|enable-source-maps|expose-gc|trace-\w+)$/,
};
const NPX: Syntax = { valued: /^(?:-p|--package)$/, flags: /^(?:-y|--(?:yes|no|no-install|bun))$/ };
const TOOL = /^(?:jest|vitest|_?mocha|ava|tap|playwright|c8|nyc|cross-env|tsx|tsc|eslint|prettier|biome|oxlint)$/;

export function unwrap(words: readonly Word[]): Wrapped | undefined {
  const [program = '', second = '', third] = words.map(({ value }) => value);
  const upTo = (rest: Word[] | undefined): Wrapped | undefined =>
    rest && { partial: words.slice(0, words.length - rest.length), rest };
  const after = (syntax: Syntax): Word[] | undefined => afterOptions(words.slice(1), syntax);
  if (/^(?:npx|bunx)$/.test(program)) return upTo(after(NPX));
  if (/^(?:npm|pnpm|yarn)$/.test(program) && second === 'exec') {
    // Without `--`, npm takes the options for itself.
    if (third === '--') return upTo(words.slice(3));
    return program === 'npm' ? undefined : upTo(words.slice(2));
  }
  if (program === 'node') {
    const rest = after(NODE);
    return /node_modules\//.test(rest?.[0]?.value ?? '') ? upTo(rest) : undefined;
  }
  if (!/(?:^|\/)(?:c8|nyc)$/.test(program)) return undefined;
  const wrapped = upTo(after(COVERAGE));
  if (!wrapped || /^(?:report|check-coverage)$/.test(wrapped.rest[0]?.value ?? ''))
    return wrapped && { ...wrapped, partial: [] };
  // nyc stays, since it may load the project's compiler.
  if (program.endsWith('c8')) return { ...wrapped, partial: literal('env') };
  const partial = wrapped.partial.filter(({ value }) => !value.startsWith('--check-coverage'));
  return { ...wrapped, partial: [...partial, ...literal('--check-coverage=false')] };
}

/** `yarn jest` starts the program, unless a script has that name. */
export function isTool(name: string): boolean {
  return TOOL.test(name);
}
