import type { Goal } from '../goal/state/goal.ts';
import { TAKEOVER_CAUSES } from '../goal/state/takeover.ts';

interface ModelShare {
  model: string;
  turns: number[];
  verifies: boolean;
  tokens: number;
  cost: number;
}

/** Who did what. A goal with one model has nothing to tell. */
export function sharesOf({ conditions, journal, charges, takeovers }: Goal): ModelShare[] | undefined {
  if (!conditions?.verifier && !takeovers) return undefined;
  const names = [...journal, ...charges].flatMap(({ model }) => model ?? []);
  return [...new Set(names)].map((model) => {
    const own = charges.filter((charge) => charge.model === model);
    return {
      model,
      turns: journal.filter((turn) => turn.model === model).map(({ number }) => number),
      verifies: model === conditions?.verifier,
      tokens: own.reduce((sum, { tokens }) => sum + tokens, 0),
      cost: Number(own.reduce((sum, { cost }) => sum + cost, 0).toFixed(4)),
    };
  });
}

/** For the command line's JSON. */
export function modelsOf(goal: Goal): object {
  const takeovers = goal.takeovers?.map(({ turn, model, reason, step }) => ({ turn, model, reason, step }));
  return { models: sharesOf(goal), takeovers };
}

/** Such as "turns 1–2, 5; verifier". */
export function workText({ turns, verifies }: ModelShare): string {
  const ends = turns.filter((turn) => !turns.includes(turn + 1));
  const ranges = turns
    .filter((turn) => !turns.includes(turn - 1))
    .map((start, index) => (start === ends[index] ? start : `${start}–${ends[index]}`));
  const taken = turns.length > 0 && `${turns.length > 1 ? 'turns' : 'turn'} ${ranges.join(', ')}`;
  return [taken, verifies && 'verifier'].filter(Boolean).join('; ');
}

export function takeoverSentences({ takeovers = [] }: Goal): string[] {
  return takeovers.map(
    ({ model, turn, reason, step }) =>
      `\`${model}\` took over${step ? ` step ${step}` : ''} at turn ${turn}, after ${TAKEOVER_CAUSES[reason]}.`,
  );
}
