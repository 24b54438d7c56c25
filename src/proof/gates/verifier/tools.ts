import * as z from 'zod';
import { defineTool, type Tool, ToolError } from '../../../agents/tool.ts';
import { bashTool } from '../../../agents/tools/bash.ts';
import { readTool } from '../../../agents/tools/read.ts';
import { clipMiddle } from '../../../lib/text/clip.ts';
import type { SandboxedCheckout } from '../../../sandbox/checkout.ts';
import { describeEnding } from '../../../sandbox/shell.ts';
import type { Candidate } from '../../candidate.ts';
import { runChecks } from '../../checks/run.ts';
import type { OutputComparison } from './evidence.ts';

/** The checkout is made ready at the first call, since many verdicts need none, and again after each comparison. */
export function verifierTools(candidate: Candidate, comparisons: OutputComparison[]): Tool[] {
  const { trials, commit, checkRunner } = candidate;
  let ready: Promise<SandboxedCheckout> | undefined;
  const checkout = (): Promise<SandboxedCheckout> =>
    (ready ??= trials.checkouts.holding(commit, 'restored').then((prepared) => prepared.checkout));
  const compare = compareTool(candidate, comparisons);
  return [
    bashTool(checkout, checkRunner.limits.seconds),
    readTool({ readFile: async (path) => (await checkout()).readFile(path) }),
    { ...compare, run: (json, context) => compare.run(json, context).finally(() => (ready = undefined)) },
  ];
}

const MOST_COMPARISONS = 8;
const LONGEST_COMMAND = 4000;
const LONGEST_OUTPUT = 2000;
const SECONDS = 120;

/** Runs one command on the old code and on the new, and adds what it measured to `comparisons`. */
function compareTool(candidate: Candidate, comparisons: OutputComparison[]): Tool {
  const { trials, plan, baseline, commit, checkRunner } = candidate;
  const runOn = async (version: string, command: string): Promise<string> => {
    const { checkout, setupFailure } = await trials.checkouts.holding(version, 'restored');
    if (setupFailure)
      throw new ToolError(
        `\`setup\` fails on the ${version === commit ? 'new' : 'old'} code, so nothing can be compared.`,
      );
    const builds = plan.checks.filter(({ kind }) => kind === 'build');
    await runChecks(checkout, builds, [], checkRunner.limits);
    const result = await checkout.run(command, {
      ...checkRunner.limits,
      seconds: Math.min(SECONDS, checkRunner.limits.seconds),
    });
    const ending = result.exitCode === 0 ? '' : describeEnding(result);
    return [result.output.trimEnd(), ending].filter(Boolean).join('\n') || '[No output]';
  };
  return defineTool(
    'compare',
    'Run one self-contained command on the old code and on the new, each in a clean checkout. The pull request shows both outputs.',
    z.object({ command: z.string().max(LONGEST_COMMAND) }),
    async ({ command }) => {
      if (command.includes('\0')) throw new ToolError('The command holds a NUL.');
      if (comparisons.length === MOST_COMPARISONS)
        throw new ToolError(`${MOST_COMPARISONS} comparisons are the most. Give your verdict.`);
      const outputs = [await runOn(baseline.commit, command), await runOn(commit, command)];
      const [before = '', after = ''] = outputs.map((output) => clipMiddle(output, LONGEST_OUTPUT));
      const differs = outputs[0] !== outputs[1];
      comparisons.push({ command, before, after, differs });
      const hidden = differs ? '[It differs only in the part that is cut. Print less.]' : '[The same]';
      return `Old code:\n${before}\n\nNew code:\n${after === before ? hidden : after}`;
    },
  );
}
