import { CORE_SCHEMA, load, mergeTag } from 'js-yaml';
import { plainText } from '../../ecosystems/project.ts';
import { type Contexts, unknown } from './expressions.ts';
import { selectsAny } from './filters.ts';

export type Table = Record<string, unknown>;
export type CiEvent = 'pull_request' | 'pull_request_target' | 'push';

export interface CiTarget {
  /** The branch that the pull request goes to. */
  base: string;
  defaultBranch: string;
  /** As `owner/name`. */
  repository: string;
}

export const WORKSPACE = '$GITHUB_WORKSPACE';
const SCHEMA = CORE_SCHEMA.withTags(mergeTag);
const DEFAULT_TIMEOUT_MINUTES = 360;
const LONGEST_FILE = 500_000;
const MOST_VALUES = 50_000;

export function table(value: unknown): Table {
  return typeof value === 'object' && value !== null && !Array.isArray(value) ? (value as Table) : {};
}

export function list(value: unknown): unknown[] {
  return [value ?? []].flat();
}

/** A workflow or an action, or the reason why it cannot be read. */
export function parseDocument(text: string): Table | string {
  if (text.length > LONGEST_FILE) return 'The file is too large to read.';
  try {
    const document = loadLikeGitHub(plainText(text));
    return isBounded(document) ? table(document) : 'Its anchors expand to too many values.';
  } catch (error) {
    return `It is not valid YAML: ${(error as Error).message.split('\n')[0]}`;
  }
}

/** GitHub lets the bracket that closes a list stand as far left as its key, which YAML does not. */
function loadLikeGitHub(source: string): unknown {
  const options = { schema: SCHEMA, maxAliases: 500, maxDepth: 30 };
  try {
    return load(source, options);
  } catch {
    return load(source.replace(/^(?= *[\]}] *$)/gm, '  '), options);
  }
}

/** Aliases share their values, so a small file can stand for an endless one. */
function isBounded(document: unknown): boolean {
  const values = [document];
  for (const value of values) {
    if (typeof value === 'object' && value !== null) for (const item of Object.values(value)) values.push(item);
    if (values.length > MOST_VALUES) return false;
  }
  return true;
}

/** The filters of an event, or `undefined` if the workflow does not listen to it. */
export function eventFilters(workflow: Table, event: string): Table | undefined {
  if (list(workflow.on).includes(event)) return {};
  return event in table(workflow.on) ? table(table(workflow.on)[event]) : undefined;
}

export function runsOn(workflow: Table, event: CiEvent, base: string): boolean {
  const filters = eventFilters(workflow, event);
  if (!filters) return false;
  if (filters.types && !list(filters.types).some((type) => type === 'opened' || type === 'synchronize')) return false;
  const branches = patternsOf(filters, 'branches');
  return branches ? selectsAny(branches, [base]) : !filters.tags;
}

/** Why a workflow that a person's pull request would start does not run for one that the default token makes. */
export function whyOnlyPeopleStart(workflow: Table, base: string): 'draft' | 'push' | undefined {
  const types = list(eventFilters(workflow, 'pull_request')?.types);
  if (!runsOn(workflow, 'pull_request', base)) {
    if (types.includes('ready_for_review') && !types.includes('synchronize')) return 'draft';
    return runsOn(workflow, 'push', 'goal/1-any') ? 'push' : undefined;
  }
  const parts = Object.values(table(workflow.jobs)).flatMap((job) => [job, ...list(table(job).steps)]);
  return parts.some((part) => /pull_request\.draft/.test(String(table(part).if))) ? 'draft' : undefined;
}

/** The minutes after which GitHub ends the job of that name, as far as the workflow states them. */
export function timeLimitsOf(workflow: Table, name: string): number[] {
  const stated = Object.entries(table(workflow.jobs)).flatMap(([key, job]) => {
    const { name: title, 'timeout-minutes': minutes } = table(job);
    const [start = ''] = (typeof title === 'string' ? title : key).split('${{');
    return name.startsWith(start) && Number(minutes) > 0 ? [Number(minutes)] : [];
  });
  return [...stated, DEFAULT_TIMEOUT_MINUTES];
}

export function pathFilter(workflow: Table, event: CiEvent): string[] | undefined {
  return patternsOf(eventFilters(workflow, event) ?? {}, 'paths');
}

/** A filter or its `-ignore` form, as one list. */
function patternsOf(filters: Table, name: 'branches' | 'paths'): string[] | undefined {
  if (filters[name]) return list(filters[name]).map(String);
  const ignored = filters[`${name}-ignore`];
  const flipped = (pattern: string): string => (pattern.startsWith('!') ? pattern.slice(1) : `!${pattern}`);
  return ignored ? ['**', ...list(ignored).map(String).map(flipped)] : undefined;
}

/** The `github` and `runner` contexts of an ordinary pull request, or of a push to the base. */
export function eventContexts(event: CiEvent, { base, defaultBranch, repository }: CiTarget): Contexts {
  // Context values land in shell text unquoted, and a branch's name may hold `$` or `;`.
  const plain = (value: string, name: string): string => (/^[\w./+-]+$/.test(value) ? value : unknown(name));
  const branch = plain(base, 'github.base_ref');
  const name = plain(repository, 'github.repository');
  const [owner, shortName] = name.split('/');
  const pullRequest = {
    number: unknown('github.event.pull_request.number'),
    title: unknown('github.event.pull_request.title'),
    body: unknown('github.event.pull_request.body'),
    draft: false,
    author_association: 'CONTRIBUTOR',
    labels: [],
    user: { login: 'contributor' },
    base: { ref: branch, sha: `origin/${branch}`, repo: { full_name: name } },
    // Some jobs run for forks only, because the push event covers the other branches.
    head: { ref: unknown('github.head_ref'), sha: 'HEAD', repo: unknown('github.event.pull_request.head.repo') },
  };
  const ofEvent =
    event === 'push'
      ? { ref: `refs/heads/${branch}`, ref_name: branch }
      : { ref: 'refs/pull/1/merge', ref_name: '1/merge', base_ref: branch, head_ref: 'goal' };
  return {
    runner: { os: 'Linux', arch: 'X64', temp: '/tmp', workspace: '/tmp', tool_cache: unknown('runner.tool_cache') },
    github: {
      ...ofEvent,
      event_name: event,
      ref_type: 'branch',
      sha: 'HEAD',
      actor: 'contributor',
      workspace: WORKSPACE,
      server_url: 'https://github.com',
      repository: name,
      repository_owner: owner,
      event: {
        repository: {
          default_branch: plain(defaultBranch, 'default_branch'),
          full_name: name,
          name: shortName,
          fork: false,
        },
        ...(event === 'push' ? {} : { action: 'synchronize', number: pullRequest.number, pull_request: pullRequest }),
      },
    },
  };
}
