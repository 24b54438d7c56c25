import { InputError } from '../../lib/errors/errors.ts';
import { cleanText, visibleComment } from '../../lib/text/markdown.ts';
import type { Amounts } from '../budget/limits.ts';
import { checkLabel, metricText } from './check.ts';
import { type Contract, parseContract } from './contract.ts';

export interface Proposal {
  outcome: string;
  criteria: readonly string[];
  checks: readonly string[];
  protect: readonly string[];
  mayChange: readonly string[];
}

const UNITS: Record<keyof Amounts, string> = { turns: 'turns', tokens: 'tokens', minutes: 'minutes', cost: 'USD' };

/**
 * A model's proposal as a contract that means just what it shows. Limits, metrics and stop conditions come from the
 * writer's own words, never from the model. Throws `InputError` if the parser would read the text in another way.
 */
export function draftedContract(proposal: Proposal, stated: Contract): Contract {
  const line = (text: string): string => cleanText(text).replace(/\s+/g, ' ');
  const plain = stated.checks
    .filter(({ metric, ifInstalled }) => !metric && !ifInstalled)
    .map(({ command }) => command);
  const distinct = (...lists: (readonly string[])[]): string[] => [...new Set(lists.flat().map(line))].filter(Boolean);
  const meant = {
    // A semicolon would split one criterion into two.
    criteria: distinct(proposal.criteria).map((criterion) => criterion.replaceAll(';', ',')),
    checks: distinct(proposal.checks, plain),
    protect: distinct(proposal.protect, stated.protect),
    mayChange: distinct(proposal.mayChange, stated.mayChange),
    stopIf: distinct(stated.stopIf ?? []),
  };
  const metrics = stated.checks.flatMap(({ command, metric }) =>
    metric ? [`Metric: \`${command}\` ${metricText(metric)}`] : [],
  );
  const spans = (items: readonly string[]): string => items.map((item) => `\`${item}\``).join(', ');
  const budget = Object.entries(stated.budget).map(([name, amount]) => `${amount} ${UNITS[name as keyof Amounts]}`);
  const text = [
    `Outcome: ${line(proposal.outcome)}`,
    ...(meant.criteria.length > 0 ? ['Done when:', ...meant.criteria.map((criterion) => `- ${criterion}`)] : []),
    ...meant.checks.map((command) => `Check: \`${command}\``),
    ...metrics,
    meant.protect.length > 0 && `Must not: change ${spans(meant.protect)}`,
    meant.mayChange.length > 0 && `May change: ${spans(meant.mayChange)}`,
    ...(meant.stopIf.length > 0 ? ['Stop if:', ...meant.stopIf.map((condition) => `- ${condition}`)] : []),
    stated.base && `Base: \`${stated.base}\``,
    stated.parallel && `Parallel: ${stated.parallel}`,
    budget.length > 0 && `Budget: ${budget.join(', ')}`,
  ]
    .filter(Boolean)
    .join('\n');

  const contract = parseContract({ text: visibleComment(text), trusted: true });
  const read = {
    ...contract,
    stopIf: contract.stopIf ?? [],
    checks: contract.checks.filter(({ metric }) => !metric).map(checkLabel),
  };
  const differing = (['criteria', 'checks', 'protect', 'mayChange', 'stopIf'] as const).find(
    (name) => read[name].join('\n') !== meant[name].join('\n'),
  );
  const hasOwnLimits =
    contract.base !== stated.base ||
    contract.parallel !== stated.parallel ||
    Object.entries(contract.budget).some(([name, amount]) => stated.budget[name as keyof Amounts] !== amount);
  if (differing || hasOwnLimits || contract.checks.length !== meant.checks.length + metrics.length)
    throw new InputError(
      `The ${differing ?? 'limits'} would be read differently. Keep commands in checks and paths in protect, with no backticks; write the rest as plain sentences, with no labels and no budget.`,
    );
  return contract;
}
