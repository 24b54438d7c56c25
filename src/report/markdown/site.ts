import { type Goal, homeOf } from '../../goal/state/goal.ts';
import { code } from '../../lib/markdown/escape.ts';

/** Where a report is shown. */
export interface Site {
  /** The repository's page. */
  url: string;
  runUrl: string;
  command: string;
  /** The prefix of the refs in which goals are stored. */
  stateRefs: string;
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
  return `[\`${commit.slice(0, 7)}\`](${site.url}/commit/${commit})`;
}

export function compareUrl({ base, branch }: Goal, site: Site): string {
  return `${site.url}/compare/${refPath(base)}...${refPath(branch)}?expand=1`;
}

export function branchLink({ branch }: Goal, site: Site): string {
  return `[${code(branch)}](${site.url}/tree/${refPath(branch)})`;
}

export function cardUrl(goal: Goal, site: Site): string | undefined {
  const { card } = goal.display;
  return card ? `${site.url}/issues/${homeOf(goal)}#issuecomment-${card}` : undefined;
}
