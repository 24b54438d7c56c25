import { simpleCommands } from '../../lib/text/shell.ts';
import type { Command } from './read-job.ts';
import { joinStatements, quoteValue } from './statements.ts';
import type { Variables } from './steps.ts';

/** A command as a person would type it at the repository's root, given the variables that every command has. */
export function renderCommand({ folder, env, paths, context, statements }: Command, shared: Variables): string {
  const assignments = Object.entries(env)
    .filter(([name]) => !Object.hasOwn(shared, name))
    .map(([name, value]) => `${name}=${quoteValue(value)}`);
  if (paths.length > 0) assignments.push(`PATH="${paths.join(':').replace(/^~/, '$HOME')}:$PATH"`);
  const body = [...context, ...statements];
  const [only = ''] = body;
  // An assignment before a command is not seen by that command's own arguments.
  const fitsBefore =
    body.length === 1 &&
    simpleCommands(only)?.length === 1 &&
    /^[\w./][^$]*$/.test(only) &&
    !/^(?:for|if|while) /.test(only);
  const withEnv =
    fitsBefore || assignments.length === 0
      ? [[...assignments, only].join(' '), ...body.slice(1)]
      : [`export ${assignments.join(' ')}`, ...body];
  const text = joinStatements([
    ...(folder === '.' ? [] : [`cd ${quoteValue(folder.replace(/^-/, './-'))}`]),
    ...withEnv,
  ]);
  if (!/\$\{?GITHUB_WORKSPACE/.test(text)) return text;
  if (/\b(?:cd|pushd) /.test(text)) return joinStatements(['GITHUB_WORKSPACE=$PWD', text]);
  return text.replace(/(\$\{?)GITHUB_WORKSPACE/g, '$1PWD');
}
