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
