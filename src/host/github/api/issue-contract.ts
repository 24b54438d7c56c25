import { type Contract, parseContract } from '../../../goal/contract/contract.ts';
import { visibleText } from '../../../lib/text/markdown.ts';
import type { Account, Issue } from './threads.ts';

/** An issue's title and body as the goal, with a writer's own lines added. */
export async function issueContract(
  issue: Issue,
  addition: string,
  isWriter: (account: Account) => Promise<boolean>,
): Promise<Contract> {
  return parseContract({ ...issueText(issue), trusted: await isWriter(issue.user), addition });
}

export function issueText(issue: Issue): { title: string; text: string } {
  const title = visibleText(issue.title);
  return { title, text: [title, visibleText(issue.body ?? '')].filter(Boolean).join('\n\n') };
}

const POINTS_AT_THREAD =
  /^(?:(?:please|pls|can you|could you) )?(?:fix|solve|resolve|implement|do|handle|address|add|build) (?:this|it|that|the(?= \w))(?: (?:issue|bug|one|feature|problem|request))?(?:,? (?:please|pls|thanks))?\W*$/i;

/**
 * "Fix this" names no branch, so the issue's title does. The name is chosen before a goal exists to pay for triage, and
 * words that the pattern misses only give a duller one.
 */
export async function withTitleOf(issue: () => Promise<Issue>, contract: Contract): Promise<Contract> {
  const title = POINTS_AT_THREAD.test(contract.title) && visibleText((await issue()).title);
  return title ? { ...contract, title } : contract;
}
