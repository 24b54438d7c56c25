import { type Goal, homeOf } from '../../goal/state/goal.ts';
import { code } from '../../lib/markdown/escape.ts';

/** Where a report is shown. */
export interface Site {
  /** The repository's page. */
  url: string;
  runUrl: string;
  command: string;
  /** The workflow takes no command that changes code. */
  onlyReviews?: boolean;
  /** The prefix of the refs in which goals are stored. */
  stateRefs: string;
  /** The goal's commits are not on the server, so a link to one would lead nowhere. */
  lacksCommits?: boolean;
}

export function siteOf({ fork }: Goal, site: Site): Site {
  return { ...site, lacksCommits: fork !== undefined };
}

/** Puts the configured command into Goalkeeper's own sentences. */
export function withCommand(text: string, { command }: Site): string {
  return text.replaceAll('`/goal', `\`${command}`);
}

function refPath(name: string): string {
  return name
    .split('/')
    .map((part) => encodeURIComponent(part).replace(/[()]/g, (bracket) => `%${bracket.charCodeAt(0).toString(16)}`))
    .join('/');
}

export function commitLink(commit: string, site: Site): string {
  const name = `\`${commit.slice(0, 7)}\``;
  return site.lacksCommits ? name : `[${name}](${site.url}/commit/${commit})`;
}

export function compareUrl({ base, branch }: Goal, site: Site): string {
  return `${site.url}/compare/${refPath(base)}...${refPath(branch)}?expand=1`;
}

export function branchLink({ branch }: Goal, site: Site): string {
  return `[${code(branch)}](${site.url}/tree/${refPath(branch)})`;
}

/** A link to the pull request that states a stopped goal's result in full, so that other posts need not. */
export function reportingPull({ display: { pullRequest }, adopted, status }: Goal): string | undefined {
  return pullRequest && !adopted && status !== 'active' ? `[#${pullRequest.number}](${pullRequest.url})` : undefined;
}

export function cardUrl(goal: Goal, site: Site): string | undefined {
  const { card } = goal.display;
  return card ? `${site.url}/issues/${homeOf(goal)}#issuecomment-${card}` : undefined;
}
