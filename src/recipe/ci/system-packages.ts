import { simpleCommands } from '../../text/shell.ts';

/** Workflows install these out of habit, though GitHub's runners have them. */
const ON_RUNNER =
  /^(?:[cg]?make|ninja|gcc|g\+\+|clang(?:-format|-tidy)?|auto\w+|libtool|git|curl|wget|jq|(?:un)?zip|python3?|ruby|php|npm|bash|shellcheck|yamllint|ant)$/;

/** A program that the statements start, and that one of the job's `left` steps would have installed as root. */
export function systemProgram(statements: readonly string[], left: readonly string[]): string | undefined {
  const packages = left.flatMap((step) => /\bapt(?:-get)? .*\binstall (.*)/.exec(step)?.[1]?.split(/\s+/) ?? []);
  return (simpleCommands(statements.join('\n')) ?? [])
    .flatMap(({ words: [program = '', ...args] }) => (program === 'xargs' ? args.slice(0, 2) : [program]))
    .find((program) => /^\w/.test(program) && packages.includes(program) && !ON_RUNNER.test(program));
}
