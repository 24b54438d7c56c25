import type { Tool } from '../../../agents/tool.ts';
import { bashTool } from '../../../agents/tools/bash.ts';
import { readTool } from '../../../agents/tools/read.ts';
import type { SandboxedCheckout } from '../../../sandbox/checkout.ts';
import type { Candidate } from '../../candidate.ts';
import { compareTool } from './compare.ts';
import type { Comparison } from './evidence.ts';

/** The checkout is made ready at the first call, since many verdicts need none, and again after each comparison. */
export function verifierTools(candidate: Candidate, comparisons: Comparison[]): Tool[] {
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
