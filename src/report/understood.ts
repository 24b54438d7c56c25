import { type Amounts, resources } from '../goal/budget/limits.ts';
import type { Goal } from '../goal/state/goal.ts';
import { listSome } from '../lib/text/clip.ts';
import { figure } from './spending/figures.ts';

/** What triage took people's sentences to say. Paths are in backticks, and `/goal` stands for the configured command. */
export function understoodSentences({ understood, isPartial, isQuestion }: Goal): string {
  const { amounts = {}, refused = {}, protect = [], isShortened } = understood ?? {};
  return [
    isQuestion && 'This asks for an answer, and for no change.',
    listAmounts(amounts) && `Spend at most ${listAmounts(amounts)}.`,
    protect.length > 0 && `Leave ${listSome(protect)} unchanged.`,
    isPartial && 'This is only a part of the issue, which stays open.',
    listAmounts(refused) &&
      `The limit of ${listAmounts(refused)} was not applied, since a sentence can only lower one. To raise it, use a \`Budget:\` line, a flag or \`/goal resume <amount>\`.`,
    isShortened &&
      'The message was too long to search all of it for limits and paths. `Budget:` and `Must not change:` lines always count.',
  ]
    .filter(Boolean)
    .join(' ');
}

function listAmounts(amounts: Partial<Amounts>): string {
  return resources
    .flatMap((name) => {
      const amount = amounts[name];
      if (amount === undefined) return [];
      return name === 'cost'
        ? figure(name, amount)
        : `${figure(name, amount)} ${amount === 1 ? name.slice(0, -1) : name}`;
    })
    .join(', ');
}
