import { InputError } from '../../lib/errors/errors.ts';
import { cleanText, mark, narrow, visibleComment } from '../../lib/text/markdown.ts';
import { metricText } from './check.ts';
import { checksSaidToPass } from './checks.ts';
import { type Contract, titleFrom } from './contract.ts';
import { takeBase, takeParallel } from './directives.ts';
import { labelsIn } from './labels.ts';
import { statedLimits } from './limits/stated.ts';
import { normalisePath, splitPaths } from './paths.ts';

export interface Proposal {
  outcome: string;
  criteria: readonly string[];
  checks: readonly string[];
  protect: readonly string[];
  mayChange: readonly string[];
}

/**
 * A model's proposal as a contract. Limits, metrics and stop conditions come only from `stated`, the writer's own
 * words. Throws `InputError` for a field that would show a rule that does not bind.
 */
export function draftedContract(proposal: Proposal, stated: Contract): Contract {
  const outcome = toSentence(proposal.outcome);
  const statedCommands = stated.checks.flatMap((check) => (check.metric || check.ifInstalled ? [] : check.command));
  const commands = distinct(proposal.checks.map(toCode), statedCommands);
  const contract: Contract = {
    text: '',
    title: titleFrom(outcome),
    trusted: true,
    checks: [...commands.map((command) => ({ command })), ...stated.checks.filter(({ metric }) => metric)],
    // A semicolon would split a criterion in two if a writer posted the draft.
    criteria: distinct(proposal.criteria.map((criterion) => toSentence(criterion).replaceAll(';', ','))),
    protect: distinct(proposal.protect.map(toPath), stated.protect),
    mayChange: distinct(proposal.mayChange.map(toPath), stated.mayChange),
    proposedMayChange: [],
    stopIf: stated.stopIf,
    base: stated.base,
    parallel: stated.parallel,
    budget: stated.budget,
  };
  if (!outcome) throw new InputError('Give an outcome.');
  return { ...contract, text: renderContract(outcome, contract) };
}

function renderContract(outcome: string, contract: Contract): string {
  const { criteria, checks, protect, mayChange, stopIf = [], base, parallel } = contract;
  const spans = (paths: readonly string[]): string => paths.map((path) => `\`${path}\``).join(', ');
  const budget = Object.entries(contract.budget).map(([name, amount]) => `${amount} ${name === 'cost' ? 'USD' : name}`);
  return [
    `Outcome: ${outcome}`,
    criteria.length > 0 && `Done when:\n- ${criteria.join('\n- ')}`,
    ...checks.map(({ command, metric }) =>
      metric ? `Metric: \`${command}\` ${metricText(metric)}` : `Check: \`${command}\``,
    ),
    protect.length > 0 && `Must not: change ${spans(protect)}`,
    mayChange.length > 0 && `May change: ${spans(mayChange)}`,
    stopIf.length > 0 && `Stop if:\n- ${stopIf.join('\n- ')}`,
    base && `Base: \`${base}\``,
    parallel && `Parallel: ${parallel}`,
    budget.length > 0 && `Budget: ${budget.join(', ')}`,
  ]
    .filter(Boolean)
    .join('\n');
}

function distinct(...lists: string[][]): string[] {
  return [...new Set(lists.flat())].filter(Boolean);
}

function toSentence(text: string): string {
  const sentence = visibleComment(text)
    .replace(/\s+/g, ' ')
    .replace(/^(?:[-*+•](?: |$))+/, '');
  const marked = mark(sentence);
  const looksLikeRule =
    marked.prose.includes('`') ||
    // A label is recognised most readily on a line that already has one.
    labelsIn(`Outcome: ${narrow(marked.prose)}`).length > 1 ||
    takeBase(marked).base ||
    takeParallel(marked).parallel ||
    Object.keys(statedLimits(sentence)).length > 0 ||
    checksSaidToPass(marked).length > 0;
  if (looksLikeRule) throw misleading(sentence);
  return /[\p{L}\p{N}]/u.test(sentence) ? sentence : '';
}

/** A backtick would end the span that shows the command or the path. */
function toCode(text: string): string {
  if (text.includes('`')) throw misleading(text);
  return cleanText(text).replace(/\s+/g, ' ');
}

function toPath(text: string): string {
  const path = toCode(text);
  if (splitPaths(path).join('\n') !== path) throw misleading(path);
  return normalisePath(path);
}

function misleading(text: string): InputError {
  return new InputError(
    `"${text.slice(0, 80)}" would be read differently. Keep commands in checks and paths in protect, one to an entry and with no backticks; write the rest as plain sentences, with no labels and no budget.`,
  );
}
