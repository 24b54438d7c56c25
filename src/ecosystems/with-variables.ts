import { quote } from '../lib/text/quote.ts';

/** Gives variables to the commands that match. Unlike an option, a variable reaches a runner through its wrappers. */
export function withVariables(pattern: RegExp, variables: Record<string, string>): (command: string) => string {
  // The recipe may have a value of its own, which is kept.
  const lines = Object.entries(variables).map(([name, value]) => `export ${name}=\${${name}:-${quote(value)}}\n`);
  return (command) => (pattern.test(command) ? lines.join('') + command : command);
}
