import type { Command } from '../../contract/command.ts';
import { parseContract } from '../../contract/contract.ts';
import { InputError } from '../../errors/errors.ts';
import { issueContract, withTitleOf } from '../../github/issue-contract.ts';
import { awaitsApproval, type Goal, isUnfinished } from '../../goal/goal.ts';
import { type Order, staleApproval } from '../../goal/orders.ts';
import { followedContract } from '../../plans/follow.ts';
import type { Bot } from '../context.ts';
import { type CommandContext, place } from './placement.ts';

/** Commands that read and report. The job that their comment started answers them, without the lease. */
export type Query = Extract<Command, { kind: 'status' | 'help' | 'check' }>;

export function isQuery(command: Command): command is Query {
  return command.kind === 'status' || command.kind === 'help' || command.kind === 'check';
}

export const NO_GOAL = 'There is no goal here. `/goal <objective>` starts one, and `/goal help` lists the commands.';

const HAS_GOAL = 'This thread has an unfinished goal, so nothing changed.';
const CHOICES =
  'An ordinary comment steers it, `/goal edit <objective>` revises it, `/goal set <objective>` replaces it, and `/goal resume` carries on.';

/** Turns a writer's command into an order. Throws `InputError` for what cannot be used. */
export async function orderFor(bot: Bot, command: Exclude<Command, Query>, context: CommandContext): Promise<Order> {
  const { goal } = context;
  const isBusy = isUnfinished(goal);
  switch (command.kind) {
    case 'unclear': {
      const guess = command.suggestion ? ` Did you mean \`/goal ${command.suggestion}\`?` : '';
      return {
        kind: 'answer',
        text: isBusy
          ? `${HAS_GOAL}${guess} ${CHOICES}`
          : `That is neither a command nor an objective.${guess} \`/goal help\` lists the commands.`,
      };
    }
    case 'objective':
    case 'set':
      return place(
        bot,
        await withTitleOf(context.issue, parseContract({ text: command.text, trusted: true })),
        context,
      );
    case 'start':
    case 'follow':
      if (isBusy) return { kind: 'answer', text: `${HAS_GOAL} ${CHOICES}` };
      return place(
        bot,
        command.kind === 'follow'
          ? await followedContract(command.file, command.text, (path) => bot.github.readFile(path, bot.settings.base))
          : await issueContract(await context.issue(), command.text, (account) => bot.writers.includes(account)),
        context,
      );
    case 'draft':
      return isBusy && !goal.draft
        ? { kind: 'answer', text: `${HAS_GOAL} ${CHOICES}` }
        : draftOrder(bot, command.text, context);
    case 'side':
      if (command.text === '') throw new InputError('Ask a question: `/goal side why is the cache needed?`');
      return goal
        ? { kind: 'side', text: command.text }
        : {
            kind: 'answer',
            text: 'There is no goal here to ask about. If that was an objective, `/goal set <objective>` starts it.',
          };
    case 'edit':
      return { kind: 'edit', contract: parseContract({ text: command.text, trusted: true }) };
    case 'pause':
    case 'clear':
      return { kind: 'stop', reason: command.kind === 'pause' ? 'requested' : 'cleared' };
    case 'resume':
      return command;
    case 'approve':
      return approval(bot, goal);
  }
}

export async function approval({ github }: Bot, goal: Goal | undefined): Promise<Order> {
  const pull = goal && awaitsApproval(goal) ? goal.display.pullRequest : undefined;
  const hasMoved = pull && (await github.pulls.get(pull.number)).head !== goal?.work.head;
  return hasMoved ? { kind: 'answer', text: staleApproval('/goal') } : { kind: 'approve' };
}

async function draftOrder(bot: Bot, words: string, context: CommandContext): Promise<Order> {
  const contract = parseContract({ text: words || 'Do what the issue asks', trusted: true });
  return { ...(await place(bot, contract, context)), intent: contract.text, keepSpend: isUnfinished(context.goal) };
}
