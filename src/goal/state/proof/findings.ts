import * as z from 'zod';
import { clip, clipMiddle, count } from '../../../lib/text/clip.ts';

/** A command that fails on the new code for as long as the fault is there. */
const reproductionSchema = z.object({
  command: z.string(),
  output: z.object({ before: z.string(), after: z.string() }),
  /** The command passes on the old code. */
  isRegression: z.boolean(),
  /** The command passed in the latest proof that ran it. */
  isFixed: z.boolean().optional(),
  /** The worker's tests when the fault was found. The command runs with them until it has passed. */
  tests: z.object({ commit: z.string(), paths: z.array(z.string()) }).optional(),
});
export type Reproduction = z.infer<typeof reproductionSchema>;

/** A fault that the verifier reported. Without a reproduction it is a concern, which blocks nothing. */
export const verifierFindingSchema = z.object({
  /** `F1`, `F2`: how the worker, the verifier and the reports refer to it. */
  label: z.string(),
  text: z.string(),
  path: z.string().optional(),
  line: z.number().optional(),
  /** In a review, what the verifier would put in place of the lines from `line` to `endLine`, or of `line` alone. */
  suggestion: z.string().optional(),
  endLine: z.number().optional(),
  reproduction: reproductionSchema.optional(),
  /** Why the worker holds the finding to be wrong. `isOverruled` once a person has sent the work back all the same. */
  contest: z.object({ why: z.string(), isOverruled: z.boolean().optional() }).optional(),
  /** A concern was dealt with, or a person agreed with the worker's contest. */
  isClosed: z.boolean().optional(),
});
export type VerifierFinding = z.infer<typeof verifierFindingSchema>;
export type ReproducedFinding = VerifierFinding & { reproduction: Reproduction };
type Findings = readonly VerifierFinding[] | undefined;

/** `before` and `after` were measured. Whether the goal asks for the difference is the verifier's word. */
export const differenceSchema = z.object({
  input: z.string(),
  before: z.string(),
  after: z.string(),
  isAsked: z.boolean().optional(),
});
export type Difference = z.infer<typeof differenceSchema>;

/** The code of the gate's result when only contested findings still fail. */
export const CONTESTED = 'contested';
export const MOST_CONCERNS = 3;

/** The findings that every proof runs again. */
export function reproducedIn(findings: Findings = []): ReproducedFinding[] {
  return findings.filter((finding): finding is ReproducedFinding => !finding.isClosed && Boolean(finding.reproduction));
}

export function failingIn(findings: Findings): ReproducedFinding[] {
  return reproducedIn(findings).filter(({ reproduction }) => !reproduction.isFixed);
}

export function concernsIn(findings: Findings = []): VerifierFinding[] {
  return findings.filter(({ reproduction, isClosed }) => !reproduction && !isClosed);
}

export function isContested({ contest }: VerifierFinding): boolean {
  return contest !== undefined && !contest.isOverruled;
}

/** A finding can be contested only once. */
export function withContests(
  findings: Findings,
  contests: readonly { finding: string; reason: string }[] = [],
): VerifierFinding[] | undefined {
  return findings?.map((finding) => {
    const why = contests.find((contest) => contest.finding.trim().toUpperCase() === finding.label)?.reason;
    return why && finding.reproduction && !finding.contest ? { ...finding, contest: { why } } : finding;
  });
}

/** A person's decision on the contested findings. */
export function withRuling(findings: Findings, winner: 'worker' | 'verifier'): VerifierFinding[] | undefined {
  return findings?.map((finding) => {
    if (!finding.contest || finding.contest.isOverruled) return finding;
    return winner === 'worker'
      ? { ...finding, isClosed: true }
      : { ...finding, contest: { ...finding.contest, isOverruled: true } };
  });
}

/** The contests as they were before a person ruled against them. */
export function withoutRuling(findings: Findings): VerifierFinding[] | undefined {
  return findings?.map((finding) => ({ ...finding, contest: finding.contest && { why: finding.contest.why } }));
}

/** A finding may not hold for a new contract, so the worker may contest it afresh. */
export function withoutContests(findings: Findings): VerifierFinding[] | undefined {
  return findings?.map((finding) => ({ ...finding, contest: undefined }));
}

/** The findings of a goal with these in front, each under the next free label. */
export function withAdded(findings: Findings = [], more: readonly Omit<VerifierFinding, 'label'>[]): VerifierFinding[] {
  return [...more.map((finding, index) => ({ ...finding, label: `F${findings.length + index + 1}` })), ...findings];
}

/** A goal's findings, with those of a review that it does not have yet. */
export function withReviewed(findings: Findings, reviewed: readonly VerifierFinding[]): VerifierFinding[] | undefined {
  const commands = findings?.map(({ reproduction }) => reproduction?.command);
  const more = reviewed.filter(({ reproduction }) => !commands?.includes(reproduction?.command));
  return more.length > 0 ? withAdded(findings, more) : findings?.slice();
}

export function describeFinding({ label, text, path, line }: VerifierFinding): string {
  const place = path ? `, in \`${clip(path, 1000).replaceAll('`', "'")}${line ? `:${line}` : ''}\`` : '';
  return `${label}${place}: ${text}`;
}

/** A finding with its command and both outputs, in about `limit` characters. */
export function describeReproduction(finding: ReproducedFinding, limit: number): string {
  const { command, output, isRegression } = finding.reproduction;
  const each = Math.max(200, Math.floor((limit - command.length) / 2));
  return [
    describeFinding(finding),
    `$ ${clip(command, limit)}`,
    `On the old code${isRegression ? ', where it passes' : ''}:\n${clipMiddle(output.before, each)}`,
    `On the new code:\n${clipMiddle(output.after, each)}`,
  ].join('\n');
}

/** What the worker is told of the findings at the start of each turn, in about `limit` characters. */
export function findingsForWorker(findings: Findings, limit: number): string[] {
  const failing = failingIn(findings);
  const concerns = concernsIn(findings).slice(0, MOST_CONCERNS).map(describeFinding);
  const standingOf = ({ contest }: VerifierFinding): string =>
    !contest ? '' : contest.isOverruled ? '\nA maintainer has decided that it stands.' : '\nYou have contested it.';
  return [
    failing.length > 0 &&
      'The verifier reproduced these faults, and the goal cannot complete until each command passes. Fix the code, and add a test of the case. If a finding is wrong, you may contest it once, and a person then decides: claim complete with `contests` in update_goal, or with `<contest finding="F1">why</contest>` if you have no such tool.',
    ...failing.map((finding) => describeReproduction(finding, limit / failing.length) + standingOf(finding)),
    concerns.length > 0 && `The verifier's concerns block nothing, but reviewers see them:\n${concerns.join('\n')}`,
  ].filter((text) => typeof text === 'string');
}

/** A sentence for each finding that a reviewer has to know of, the newest first. */
export function describeOpenFindings(findings: Findings): string[] {
  const concerns = concernsIn(findings).map((finding) => `The verifier has a concern, ${describeFinding(finding)}`);
  const hidden = concerns.length - MOST_CONCERNS;
  return [
    ...failingIn(findings).map(
      (finding) =>
        `The verifier reproduced a ${finding.reproduction.isRegression ? 'regression' : 'fault'}, ${describeFinding(finding)}`,
    ),
    ...concerns.slice(0, MOST_CONCERNS),
    ...(hidden > 0 ? [`The verifier has ${count(hidden, 'more concern')}.`] : []),
  ];
}

export function placeOf({ path, line, endLine }: VerifierFinding): string | undefined {
  return path && [path, line && [line, endLine].filter(Boolean).join('-')].filter(Boolean).join(':');
}
