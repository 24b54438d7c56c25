import { pathMatcher } from '../../contract/paths.ts';
import type { Change, Edit, Repository } from '../../git/repository.ts';
import { isRunnerConfiguration, isTestFile, shadowsRunner } from '../file-kinds.ts';
import { inlineTestRestorer, isManifest, restoreManifest } from '../manifests.ts';

/** One file of the worker's, with the baseline's version of whatever judges the work. */
export interface Restoration extends Edit {
  path: string;
  /** It did not exist at the baseline. */
  isNew: boolean;
}

export interface RestorePlan {
  configuration: Restoration[];
  tests: Restoration[];
  /** Configuration and tests that `May change:` lets through. */
  granted: Change[];
  /** Everything else: the work itself. */
  source: Change[];
}

export interface RestoreRules {
  baseline: string;
  commit: string;
  /** Scripts that the checks run at the baseline. */
  scripts: ReadonlySet<string>;
  /** The checks' commands. A new file that one of them names is what the goal had to add. */
  commands: readonly string[];
  mayChange: readonly string[];
}

/** Sorts the worker's changes into the work and what judges the work. */
export async function planRestore(repository: Repository, rules: RestoreRules): Promise<RestorePlan> {
  const changes = await repository.changes(rules.baseline, rules.commit);
  const isGranted = pathMatcher(rules.mayChange);
  const named = new Set(
    rules.commands.flatMap((command) => command.split(/[\s"'=;&|]+|::/)).map((word) => word.replace(/^\.\//, '')),
  );
  const formerPaths = await renames(repository, rules);
  const result: RestorePlan = { configuration: [], tests: [], granted: [], source: [] };

  for (const change of changes) {
    const { path, rawPath, before, after } = change;
    const whole = { path, rawPath, entry: before, isNew: !before };
    const partly = async (restore: (old: string, now: string) => string): Promise<Restoration | undefined> => {
      const old = (await repository.read(rules.baseline, formerPaths.get(path) ?? path)) ?? '';
      const now = (await repository.read(rules.commit, path)) ?? '';
      const text = restore(old, now);
      return after && text !== now
        ? { ...whole, entry: { mode: '100644', id: await repository.writeBlob(text) } }
        : undefined;
    };

    let found: ['configuration' | 'tests', Restoration | undefined] | undefined;
    if (isRunnerConfiguration(path) || (!before && shadowsRunner(path))) found = ['configuration', whole];
    else if (isTestFile(path)) found = ['tests', before || !named.has(path) ? whole : undefined];
    else if (rules.scripts.has(path) || isBenchmark(path)) found = ['configuration', before ? whole : undefined];
    else {
      result.source.push(change);
      if (isManifest(path) && after)
        found = ['configuration', await partly((old, now) => restoreManifest(path, old, now))];
      const restoreTests = inlineTestRestorer(path);
      if (restoreTests && after) found = ['tests', await partly(restoreTests)];
    }
    const [kind, restoration] = found ?? [];
    if (!kind || !restoration) continue;
    if (isGranted(path)) result.granted.push(change);
    else result[kind].push(restoration);
  }
  return result;
}

/** A benchmark's inputs decide its result as much as its script does. */
function isBenchmark(path: string): boolean {
  return /(?:^|\/)(?:bench|benches|benchmarks?)\//i.test(path);
}

/** From each moved file's new path to its old one. */
async function renames(repository: Repository, { baseline, commit }: RestoreRules): Promise<Map<string, string>> {
  const listing = await repository.git([
    'diff-tree',
    '-r',
    '-z',
    '-M',
    '--diff-filter=R',
    '--name-status',
    baseline,
    commit,
  ]);
  return new Map([...listing.matchAll(/R\d+\0([^\0]+)\0([^\0]+)/g)].map(([, from = '', to = '']) => [to, from]));
}
