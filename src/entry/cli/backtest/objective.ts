import { type PastChange, titleOf } from '../../../backtest/case.ts';
import { type Contract, parseContract } from '../../../goal/contract/contract.ts';
import type { Background } from '../../../goal/state/background.ts';
import { ignoreStatuses } from '../../../host/github/api/client.ts';
import type { GitHub } from '../../../host/github/api/github.ts';
import { issueText } from '../../../host/github/api/issue-contract.ts';
import type { Account, Issue } from '../../../host/github/api/threads.ts';
import { Writers } from '../../../host/github/api/writers.ts';
import { readBackground } from '../../../host/github/references/background.ts';
import { InputError, messageOf } from '../../../lib/errors/errors.ts';
import { cleanText } from '../../../lib/text/markdown.ts';
import { issuesClosedBy, issuesNamedIn } from '../../../lib/text/references.ts';
import type { Settings } from '../../../settings/settings.ts';
import { connectToGitHub } from '../issue.ts';
import type { Project } from '../project.ts';

const MOST_THREADS = 3;

export interface CaseObjective {
  contract: Contract;
  background?: Background;
  issue?: number;
}

/** Gives each change's objective: the issue that it closed where a token allows, and else its message. */
export async function openObjectives(
  project: Project,
  settings: Settings,
  warn: (text: string) => void,
): Promise<{ objectiveOf: (change: PastChange) => Promise<CaseObjective>; readsIssues: boolean }> {
  const github = await connectToGitHub(project, warn, 'Reading linked issues').catch((error: unknown) => {
    warn(`${messageOf(error)} Until then, each commit's message is its objective.`);
  });
  const objectiveOf = async (change: PastChange): Promise<CaseObjective> => {
    try {
      const linked = github && (await linkedIssue(github, change));
      if (linked) return await issueObjective(github, settings, linked);
    } catch (error) {
      warn(
        `The issue of ${change.commit.slice(0, 7)} could not be used (${messageOf(error)}), so its message is used.`,
      );
    }
    return { contract: contractOf(cleanText(change.message), titleOf(change)) };
  };
  return { objectiveOf, readsIssues: github !== undefined };
}

/** Old text was not written for Goalkeeper, so it sets no limit, and a line that looks like a bad setting is prose. */
function contractOf(text: string, title: string): Contract {
  const parse = (given: string): Contract => parseContract({ text: given, title, trusted: false });
  try {
    return { ...parse(text), proposedMayChange: [] };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { ...parse('Make the change.'), text };
  }
}

/** The issue that a change closed. `at` is the earliest time at which its discussion may have revealed the solution. */
async function linkedIssue(github: GitHub, change: PastChange): Promise<{ issue: Issue; at: string } | undefined> {
  const read = (number: number): Promise<Issue | undefined> => ignoreStatuses([404, 410], github.threads.issue(number));
  const closedByCommit = issuesClosedBy(change.message, github.name);
  const numbers = new Set([...closedByCommit, ...issuesNamedIn(titleOf(change), github.name)]);
  const threads = await Promise.all([...numbers].slice(0, MOST_THREADS).map(read));
  const pull = threads.find((thread) => thread?.pull_request);
  const [closed] = issuesClosedBy(pull?.body ?? '', github.name);
  // An issue that the title only mentions may be about something else.
  const issue = [
    ...threads.filter((thread) => thread && closedByCommit.includes(thread.number)),
    closed ? await read(closed) : undefined,
  ].find((thread) => thread && !thread.pull_request);
  const times = [change.writtenAt, pull?.created_at ?? change.writtenAt].map((time) => Date.parse(time));
  const at = Math.min(...times);
  if (!issue) return undefined;
  if ([issue.created_at ?? '', await github.threads.editedAt(issue)].some((time) => Date.parse(time) > at))
    throw new Error(`#${issue.number} was written or edited after the work began, and may give the answer away`);
  return { issue, at: new Date(at).toISOString() };
}

async function issueObjective(
  github: GitHub,
  settings: Settings,
  { issue, at }: { issue: Issue; at: string },
): Promise<CaseObjective> {
  const writers = new Writers(github, settings['allowed-bots']);
  const isWriter = async (account: Account): Promise<boolean> =>
    (await ignoreStatuses([403], writers.includes(account))) ?? false;
  // With no text, no other thread is read. One of them would be the pull request with the answer.
  const request = { threads: [issue], text: '', at, command: settings.command, isWriter };
  const { background } = await readBackground(github, request);
  const { text, title } = issueText(issue);
  return { contract: contractOf(text, title), background, issue: issue.number };
}
