import type { Edit, FileChange, Repository, TreeEntry } from '../../git/repository.ts';
import { pathMatcher } from '../../goal/contract/paths.ts';
import { approvedPaths } from '../../goal/state/proof/approval.ts';
import type { Candidate } from '../candidate.ts';
import { isCode, isRunnerConfiguration, isTestFile, shadowsRunner } from '../file-kinds.ts';
import { inlineTestRestorer, isManifest, restoreManifest } from '../manifests.ts';
import type { FileRole } from './roles.ts';

/** One file of the worker's, with the baseline's version of whatever judges the work. */
interface Restoration extends Edit {
  path: string;
  /** The file did not exist at the baseline. */
  isNew: boolean;
}

export interface SortedChanges {
  configuration: Restoration[];
  tests: Restoration[];
  /** Configuration and tests that `May change:` lets through. */
  granted: FileChange[];
  /** Configuration and tests that a writer approved, as they were then. */
  approved: FileChange[];
  /** The paths in `tests` that may be source after all. */
  unsure: string[];
  /** Everything else: the work itself. */
  source: FileChange[];
}

interface RestoreRules {
  baseline: string;
  commit: string;
  /** Scripts that the checks run at the baseline. */
  scripts: ReadonlySet<string>;
  /** The checks' commands. A new file that one of them names is what the goal had to add. */
  commands: readonly string[];
  mayChange: readonly string[];
  approved?: ApprovedFiles;
  /** What running has shown of some files. The others go by their names. */
  roles: ReadonlyMap<string, FileRole>;
}

/** Sorts the worker's changes into the work and what judges the work. */
export async function sortChanges(repository: Repository, rules: RestoreRules): Promise<SortedChanges> {
  const changes = await repository.changes(rules.baseline, rules.commit);
  const isGranted = pathMatcher(rules.mayChange);
  const named = new Set(
    rules.commands.flatMap((command) => command.split(/[\s"'=;&|]+|::/)).map((word) => word.replace(/^\.\//, '')),
  );
  const formerPaths = await findRenames(repository, rules);
  const { approved } = rules;
  const approvedChanges = approved ? await repository.changes(rules.baseline, approved.tree) : [];
  const result: SortedChanges = { configuration: [], tests: [], granted: [], approved: [], unsure: [], source: [] };

  for (const change of changes) {
    const { path, before } = change;
    const kind = kindOf(change, rules, named);
    const isUnsure = rules.roles.get(path) === 'unsure';
    if (kind === 'source' || (isUnsure && isCode(path))) result.source.push(change);
    if (isUnsure) result.unsure.push(path);
    const found = await restorationOf(repository, rules.commit, change, kind, {
      tree: rules.baseline,
      path: formerPaths.get(path) ?? path,
      entry: before,
    });
    if (!found) continue;
    const accepted = approvedChanges.find((other) => other.path === path && approved?.paths.includes(path));
    if (isGranted(path)) result.granted.push(change);
    else if (approved && accepted) {
      // The approved version takes the place of the baseline's, so only what changed since is questioned.
      result.approved.push(accepted);
      const original = { tree: approved.tree, path, entry: accepted.after };
      const since =
        accepted.after?.id !== change.after?.id &&
        (await restorationOf(repository, rules.commit, change, kind, original));
      if (since) result[since.list].push(since.restoration);
    } else result[found.list].push(found.restoration);
  }
  return result;
}

type List = 'configuration' | 'tests';

/** `undefined` is a new file that judges the work, and that the goal had to add. */
function kindOf(
  { path, before }: FileChange,
  { scripts, roles }: RestoreRules,
  named: ReadonlySet<string>,
): List | 'source' | undefined {
  if (isRunnerConfiguration(path) || (!before && shadowsRunner(path))) return 'configuration';
  if (roles.has(path) ? roles.get(path) !== 'source' : isTestFile(path))
    return before || !named.has(path) ? 'tests' : undefined;
  if (scripts.has(path) || isBenchmark(path)) return before && 'configuration';
  return 'source';
}

/** The file with its original put back: the whole of it, or in a source file the part that judges the work. */
async function restorationOf(
  repository: Repository,
  commit: string,
  { path, rawPath, after }: FileChange,
  kind: ReturnType<typeof kindOf>,
  original: { tree: string; path: string; entry: TreeEntry | undefined },
): Promise<{ list: List; restoration: Restoration } | undefined> {
  const whole = { path, rawPath, entry: original.entry, isNew: !original.entry };
  if (kind !== 'source') return kind && { list: kind, restoration: whole };
  const restoreTests = inlineTestRestorer(path);
  if (!after || !(restoreTests || isManifest(path))) return undefined;
  const old = (await repository.read(original.tree, original.path)) ?? '';
  const now = (await repository.read(commit, path)) ?? '';
  const text = restoreTests ? restoreTests(old, now) : restoreManifest(path, old, now);
  if (text === now) return undefined;
  const entry = { mode: '100644', id: await repository.writeBlob(text) };
  return { list: restoreTests ? 'tests' : 'configuration', restoration: { ...whole, entry } };
}

/** A benchmark's inputs decide its result as much as its script does. */
function isBenchmark(path: string): boolean {
  return /(?:^|\/)(?:bench|benches|benchmarks?)\//i.test(path);
}

/** From each moved file's new path to its old one. */
async function findRenames(repository: Repository, { baseline, commit }: RestoreRules): Promise<Map<string, string>> {
  const onlyRenames = ['-M', '--diff-filter=R', '--name-status'];
  const listing = await repository.git(['diff-tree', '-r', '-z', ...onlyRenames, baseline, commit]);
  return new Map([...listing.matchAll(/R\d+\0([^\0]+)\0([^\0]+)/g)].map(([, from = '', to = '']) => [to, from]));
}

/** The files that a writer approved, and the tree that holds them with whatever the base has changed since. */
export interface ApprovedFiles {
  tree: string;
  paths: readonly string[];
}

export function approvedFiles(candidate: Candidate): Promise<ApprovedFiles | undefined> {
  return candidate.once('approved files', async () => {
    const { repository, baseline } = candidate;
    const { approval } = candidate.change;
    if (!approval || !(await repository.has(approval.commit))) return undefined;
    const { tree, conflicts } = await repository.merge(approval.commit, baseline.commit);
    return { tree, paths: approvedPaths(approval).filter((path) => !conflicts.includes(path)) };
  });
}
