import type { Repository } from '../../git/repository.ts';
import type { Contract } from '../../goal/contract/contract.ts';
import type { Background } from '../../goal/state/background.ts';
import type { ThreadImage } from '../../goal/state/images/thread-images.ts';
import { gitHubMessage, ignoreStatuses, statusOf } from '../../host/github/api/client.ts';
import { GitHub } from '../../host/github/api/github.ts';
import { issueContract } from '../../host/github/api/issue-contract.ts';
import type { Account } from '../../host/github/api/threads.ts';
import { Writers } from '../../host/github/api/writers.ts';
import { readBackground } from '../../host/github/references/background.ts';
import { referenceReader } from '../../host/github/references/look-up.ts';
import { systemClock } from '../../lib/clock.ts';
import { InputError } from '../../lib/errors/errors.ts';
import type { Host } from '../../loop/host.ts';
import type { Settings } from '../../settings/settings.ts';
import type { Project } from './project.ts';

const ON_GITHUB_COM = /^(?:\w+:\/\/)?(?:[^@/]+@)?(?:ssh\.)?github\.com[:/]/i;

export interface IssueGoal {
  contract: Contract;
  background?: Background;
  /** Downloads the thread's images into the run's repository. */
  images?: (repository: Repository) => Promise<ThreadImage[]>;
  readReference?: Host['readReference'];
  warnings: string[];
}

/** The thread that `--issue` names. It is the background of `stated`, or the goal itself if none was stated. */
export async function readIssue(
  project: Project,
  settings: Settings,
  stated: Contract | undefined,
): Promise<IssueGoal> {
  const { issue: given = '' } = project.flags;
  const number = Number(/^#?([1-9]\d*)$/.exec(given.normalize('NFKC').trim())?.[1]);
  if (!number) throw new InputError(`\`--issue\` takes the number of an issue or a pull request, not \`${given}\`.`);
  const warnings = new Set<string>();
  const github = await connectToGitHub(project, (text) => warnings.add(text), '`--issue`');
  const writers = new Writers(github, settings['allowed-bots']);
  const isWriter = async (account: Account): Promise<boolean> => {
    const answer = await ignoreStatuses([403], writers.includes(account));
    if (answer === undefined)
      warnings.add("This token may not ask who has write access, so only the author's posts are read.");
    return answer ?? false;
  };
  try {
    const issue = await github.threads.issue(number);
    const contract = stated ?? (await issueContract(issue, '', isWriter));
    // Nothing can have been edited after this command, whatever this machine's clock says.
    const at = new Date(8.64e15).toISOString();
    const rules = { command: settings.command, isWriter };
    const request = { ...rules, threads: [issue], text: contract.text, at, followsLinks: true };
    const { background, attachments } = await readBackground(github, request);
    const images: IssueGoal['images'] = (repository) =>
      github.attachments.download(attachments, (bytes) => repository.writeBlob(bytes));
    const readReference = referenceReader(github, rules);
    const stamped = { ...background, at: new Date().toISOString() };
    return { contract, background: stamped, images, readReference, warnings: [...warnings] };
  } catch (error) {
    if (![401, 403, 404, 410].includes(statusOf(error) ?? 0)) throw error;
    throw new InputError(
      `GitHub would not show ${github.name}#${number} (${gitHubMessage(error)}). Check the number, and that the token may read the repository.`,
    );
  }
}

/** The token goes to github.com or to the server that the user names, never to whichever host `origin` is on. */
export async function connectToGitHub(
  { repository }: Project,
  warn: (text: string) => void,
  purpose: string,
): Promise<GitHub> {
  const { GH_TOKEN, GITHUB_TOKEN, GITHUB_REPOSITORY, GITHUB_API_URL, GITHUB_GRAPHQL_URL } = process.env;
  const token = GH_TOKEN || GITHUB_TOKEN;
  if (!token) throw new InputError(`${purpose} needs a token. Set one with \`export GITHUB_TOKEN=$(gh auth token)\`.`);
  const origin = (await repository.originUrl()) ?? '';
  const name = GITHUB_REPOSITORY || (GITHUB_API_URL || ON_GITHUB_COM.test(origin) ? origin : '');
  const [, owner, repo] = /([\w.-]+)\/([\w.-]+?)(?:\.git)?\/?$/.exec(name) ?? [];
  if (!owner || !repo)
    throw new InputError(
      `${purpose} needs an \`origin\` on github.com. Otherwise set \`GITHUB_REPOSITORY\` to \`owner/name\`, and \`GITHUB_API_URL\` for GitHub Enterprise.`,
    );
  const apiUrl = (GITHUB_API_URL || 'https://api.github.com').replace(/\/$/, '');
  const graphqlUrl = GITHUB_GRAPHQL_URL || `${apiUrl.replace(/\/v3$/, '')}/graphql`;
  return new GitHub({ owner, repo, token, apiUrl, graphqlUrl, clock: systemClock }, warn);
}
