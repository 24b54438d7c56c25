import { mkdtemp } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { diffArrays } from 'diff';
import { ToolError } from '../../../agents/tool.ts';
import type { Edit } from '../../../git/repository.ts';
import { clip, clipMiddle } from '../../../lib/text/clip.ts';
import { describeEnding } from '../../../sandbox/shell.ts';
import type { Candidate } from '../../candidate.ts';
import { runChecks } from '../../checks/run.ts';
import { readSaved, type Saved } from './pictures.ts';

const SECONDS = 120;
const LONGEST_OUTPUT = 2000;
/** Matching up outputs that differ in more lines than this takes too long. */
const MOST_EDITS = 2000;

/** A command's run on one version of the code. A failure's output ends with its exit code. */
export interface Side extends Saved {
  output: string;
  /** `not_run` means that `setup` failed or a program is missing. */
  outcome: 'passed' | 'failed' | 'not_run';
}

/** A line of the old output, and the line that has taken its place. A side that has none is empty. */
export interface LinePair {
  before: string;
  after: string;
}

export interface Comparison {
  command: string;
  old: Side;
  now: Side;
  differences: LinePair[];
  /** How many lines both sides printed alike. */
  same: number;
}

/** Runs a command in a clean checkout of a commit with `edits`, after the project's builds. */
export async function runOn(
  { repository, trials, plan, options, checkRunner: { limits } }: Candidate,
  base: string,
  command: string,
  edits: readonly Edit[] = [],
): Promise<Side & { isSetUp: boolean }> {
  const commit =
    edits.length > 0 ? await repository.commit(await repository.edit(base, edits), [base], 'Proof\n') : base;
  const { checkout, setupFailure } = await trials.checkouts.holding(commit, 'restored');
  if (setupFailure) return { output: setupFailure, outcome: 'not_run', isSetUp: false };
  const builds = plan.checks.filter(({ kind }) => kind === 'build');
  await runChecks(checkout, builds, [], limits);
  const folder = await mkdtemp(join(checkout.folders.temp, 'evidence-'));
  const env = { GOAL_EVIDENCE: join(checkout.inside.temp, basename(folder)) };
  const result = await checkout.run(command, { ...limits, env, seconds: Math.min(SECONDS, limits.seconds) });
  await checkout.services.stop();
  const saved = await readSaved(folder, options.verifier?.secrets.values);
  // Only a failure is told of a refused host, which would then look like a difference between the sides.
  const own = result.output.replace(result.refusal ?? '', '');
  const printed = own.replaceAll(env.GOAL_EVIDENCE, '$GOAL_EVIDENCE').trimEnd();
  if (result.exitCode === 0) return { ...saved, output: printed, outcome: 'passed', isSetUp: true };
  const outcome = result.exitCode === 126 || result.exitCode === 127 ? 'not_run' : 'failed';
  return { ...saved, output: `${printed}\n${describeEnding(result)}`.trimStart(), outcome, isSetUp: true };
}

export async function compare(candidate: Candidate, command: string): Promise<Comparison> {
  const old = await runOn(candidate, candidate.baseline.commit, command);
  const now = await runOn(candidate, candidate.commit, command);
  if (!old.isSetUp || !now.isSetUp)
    throw new ToolError(`\`setup\` fails on the ${old.isSetUp ? 'new' : 'old'} code, so nothing can be compared.`);
  const pairs = pairLines(old.output, now.output);
  const differences = pairs.filter(({ before, after }) => before !== after);
  return { command, old, now, differences, same: pairs.length - differences.length };
}

/** A broken script fails in the same way on both sides, and so has tried nothing. */
export function failsAlike({ now, differences }: Comparison): boolean {
  return now.outcome !== 'passed' && differences.length === 0;
}

/** Each line of one output with its counterpart in the other. Outputs of the same length are paired by position. */
export function pairLines(oldOutput: string, newOutput: string): LinePair[] {
  const [old = [], now = []] = [oldOutput, newOutput].map((output) => (output ? output.split('\n') : []));
  const byPosition = (before: readonly string[], after: readonly string[]): LinePair[] =>
    Array.from({ length: Math.max(before.length, after.length) }, (_, index) => ({
      before: before[index] ?? '',
      after: after[index] ?? '',
    }));
  const parts = old.length === now.length ? undefined : diffArrays(old, now, { maxEditLength: MOST_EDITS });
  if (!parts) return byPosition(old, now);
  return parts.flatMap(({ value, added, removed }, index) => {
    const next = parts[index + 1];
    if (removed) return byPosition(value, next?.added ? next.value : []);
    if (added) return parts[index - 1]?.removed ? [] : byPosition([], value);
    return byPosition(value, value);
  });
}

/** The input and its two results, for lines that read `input => result` as the verifier is asked to print them. */
export function splitInput({ before, after }: LinePair): LinePair & { input?: string } {
  const [input = ''] = (before || after).split(' =>', 1);
  const lead = `${input} =>`;
  if (![before, after].every((line) => line === '' || line.startsWith(lead))) return { before, after };
  return {
    input,
    before: before.slice(lead.length).replace(/^ /, ''),
    after: after.slice(lead.length).replace(/^ /, ''),
  };
}

/** Both outputs, as they are stored and shown. Long ones are cut down to the lines that differ. */
export function outputsOf({ old, now, differences, same }: Comparison): LinePair {
  const isLong = Math.max(old.output.length, now.output.length) > LONGEST_OUTPUT && differences.length > 0;
  const shorten = (whole: string, side: keyof LinePair): string => {
    const lines = differences.map((pair) => clip(pair[side], 300)).filter(Boolean);
    const text = isLong && same > 0 ? ['[Only the lines that differ]', ...lines].join('\n') : whole;
    return clipMiddle(text, LONGEST_OUTPUT) || '[No output]';
  };
  return { before: shorten(old.output, 'before'), after: shorten(now.output, 'after') };
}
