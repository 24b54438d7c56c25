import * as z from 'zod';
import { clip, count } from '../../../lib/text/clip.ts';
import { describeGain, gainSchema } from '../metric/gain.ts';

/** The strongest first. `load` is a test that could not even be loaded or compiled on the old code. */
const KINDS = ['test', 'metric', 'check', 'load', 'comparison', 'repeats', 'faults'] as const;
const OTHERS_NAMED = 3;
const LONGEST_OTHER_NAME = 60;
const DOUBTS = {
  unknown: ' No run could show whether it runs the change, and no model has judged that.',
  judged: " That it runs the change is the verifier's judgement, since no run could show it.",
};

/** Something that Goalkeeper ran on both sides, and that fails on the old code and passes on the new. */
export const witnessSchema = z.object({
  kind: z.enum(KINDS),
  name: z.string(),
  /** A metric's two values. For `repeats`, the old code's failures and runs. For `faults`, `after` is how many. */
  before: z.number().optional(),
  after: z.number().optional(),
  /** For a relative target, in place of `before` and `after`. */
  gain: gainSchema.optional(),
  /** Set where no run could show that the witness runs the change, and `judged` once the verifier finds so. */
  runsChange: z.enum(['unknown', 'judged']).optional(),
});
export type Witness = z.infer<typeof witnessSchema>;

/** A test fails whenever a subtest of it does, so the subtests of a witness add nothing. */
export function inOrderOfStrength(witnesses: readonly Witness[]): Witness[] {
  const distinct = new Map(witnesses.map((witness) => [`${witness.kind} ${witness.name}`, witness]));
  const isSubtest = ({ kind, name }: Witness): boolean =>
    kind === 'test' && [...name.matchAll(/\//g)].some(({ index }) => distinct.has(`test ${name.slice(0, index)}`));
  return [...distinct.values()]
    .filter((witness) => !isSubtest(witness))
    .sort((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind));
}

export function namesOf(witnesses: readonly Witness[]): string[] {
  return witnesses.map(({ name }) => name);
}

export function needsJudgement(witnesses: readonly Witness[] = []): boolean {
  return witnesses.length > 0 && witnesses.every(({ runsChange }) => runsChange === 'unknown');
}

function span(name: string, limit: number): string {
  return `\`${clip(name.replaceAll('`', "'"), limit)}\``;
}

/** One witness as a sentence, with its name in at most `limit` characters. */
export function describeWitness({ kind, name, before, after, gain }: Witness, limit = 200): string {
  if (gain) return describeGain(gain, span(name, limit));
  if (kind === 'metric')
    return `${span(name, limit)} misses its target before, at ${before}, and meets it now, at ${after}.`;
  if (kind === 'comparison')
    return `A script that the verifier wrote (${name}) fails before, and passes now. The script is not kept as a test.`;
  if (kind === 'repeats')
    return `${span(name, limit)} failed in ${before} of ${after} runs before the change, and in none of as many now.`;
  if (kind === 'faults')
    return `The new tests catch ${count(after ?? 0, 'deliberate small fault')} in ${span(name, limit)} that the old tests missed.`;
  if (kind === 'load') return `${span(name, limit)} cannot load on the old code, and passes now.`;
  return `${span(name, limit)} fails before, and passes now.`;
}

/** The first witness in full, and the others of its kind by name. */
export function describeWitnesses([first, ...rest]: readonly Witness[]): string {
  if (!first) return '';
  if (first.kind === 'metric' || first.kind === 'faults') {
    const withFigures = [first, ...rest.filter(({ kind }) => kind === first.kind)].slice(0, OTHERS_NAMED);
    return withFigures.map((witness) => describeWitness(witness)).join(' ');
  }
  const others = rest.filter(({ kind }) => kind === first.kind);
  const names = others
    .filter(({ name }) => name.length <= LONGEST_OTHER_NAME)
    .slice(0, OTHERS_NAMED)
    .map(({ name }) => span(name, LONGEST_OTHER_NAME));
  if (others.length > names.length) names.push(`${others.length - names.length} more`);
  const too = names.length > 0 ? ` The same holds for ${new Intl.ListFormat('en-GB').format(names)}.` : '';
  return describeWitness(first) + too + (first.runsChange ? DOUBTS[first.runsChange] : '');
}
