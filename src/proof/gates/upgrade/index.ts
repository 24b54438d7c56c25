import { posix } from 'node:path';
import { listSome } from '../../../lib/text/clip.ts';
import type { Candidate } from '../../candidate.ts';
import { isCode, isTestFile } from '../../file-kinds.ts';
import { isDependencyFile } from '../../setup/inputs.ts';
import type { Gate } from '../gate.ts';
import { differsOnlyInVersions, isLower, onlyIn, type Versions, versionsIn } from './versions.ts';

/** A version that the pull request itself brought. */
interface Upgrade {
  path: string;
  name: string;
  version: string;
  /** The file's versions without the pull request, and with it. */
  before: Versions;
  after: Versions;
}

interface Mention {
  path: string;
  text: string;
}

/** Work on someone else's pull request keeps the versions that it set. Undoing an upgrade makes any test pass again. */
export const upgradeGate: Gate = {
  id: 'upgrade',
  title: "The pull request's own versions",
  appliesTo: async (candidate) => (await upgradesOf(candidate)).length > 0,
  async run(candidate) {
    const upgrades = await upgradesOf(candidate);
    const undone = await findUndone(candidate, upgrades);
    const listed = listStated(upgrades.map(({ path, name, version }) => ({ path, text: `${name} ${version}` })));
    if (undone.length === 0) return { outcome: 'passed', note: `No file lowers or removes ${listed}.` };
    return {
      outcome: 'held',
      code: 'undone',
      about: undone.map(({ text }) => text),
      note: `The work goes back on what this pull request set: ${listStated(undone)}.`,
      advice:
        'Restore those versions, and make the code work with them. If that cannot be done, report blocked. If the goal asks for this very change, claim complete again, and a person will be asked to approve it.',
    };
  },
  brief: () => ({
    guidance: [
      'The pull request set those versions before the work began. Unless the goal asks for it, reject work that avoids them in any way, such as by a copy of the old release, an alias or a step of the install.',
    ],
  }),
};

function upgradesOf(candidate: Candidate): Promise<Upgrade[]> {
  return candidate.once(upgradesOf, async () => {
    const { repository, baseline, change } = candidate;
    if (!change.pull) return [];
    const { fork, adopted } = change.pull;
    const upgrades = await upgradesBetween(candidate, fork, baseline.commit);
    const start = (await repository.has(adopted)) && (await repository.mergeBase(adopted, fork));
    if (!start) return upgrades;
    // A check judges the whole pull request, so its baseline has none of the upgrade.
    if (baseline.commit === fork) return upgradesBetween(candidate, start, adopted);
    // Where the base and the pull request conflict, the baseline has the base's file and so lacks the upgrade.
    const own = (await repository.changes(fork, baseline.commit)).map(({ path }) => path);
    const taken = (await repository.changes(start, fork)).map(({ path }) => path).filter((path) => !own.includes(path));
    return [
      ...upgrades,
      ...(await upgradesBetween(candidate, start, adopted)).filter(({ path }) => taken.includes(path)),
    ];
  });
}

/** A file that is no known manifest counts if only versions changed in it, as in a `Dockerfile`. */
async function upgradesBetween({ repository }: Candidate, from: string, to: string): Promise<Upgrade[]> {
  const upgrades: Upgrade[] = [];
  for (const { path } of await repository.changes(from, to)) {
    if (isTestFile(path) || (isCode(path) && !isDependencyFile(path))) continue;
    const texts = [await repository.read(from, path), await repository.read(to, path)] as const;
    if (!isDependencyFile(path) && !differsOnlyInVersions(...texts)) continue;
    const [before, after] = [versionsIn(texts[0]), versionsIn(texts[1])];
    for (const name of after.keys())
      for (const version of new Set(onlyIn(after, before, name))) upgrades.push({ path, name, version, before, after });
  }
  return upgrades;
}

async function findUndone(candidate: Candidate, upgrades: readonly Upgrade[]): Promise<Mention[]> {
  const { repository, baseline, commit } = candidate;
  const changed = (await candidate.changes()).map(({ path }) => path).filter((path) => !isTestFile(path));
  const undone: Mention[] = [];
  for (const path of new Set([...upgrades.map(({ path }) => path), ...changed.filter(isDependencyFile)])) {
    const text = await repository.read(commit, path);
    const [accepted, now] = [versionsIn(await repository.read(baseline.commit, path)), versionsIn(text)];
    const isLock = text !== undefined && isGenerated(path);
    for (const { name, version, before, after, ...upgrade } of upgrades) {
      // A lower version may also be added beside the upgrade, as an override is.
      let found = isLock ? [] : onlyIn(now, accepted, name).filter((other) => isLower(other, version));
      if (upgrade.path === path && onlyIn(after, now, name).includes(version)) {
        const instead = onlyIn(now, after, name);
        const isRaised = instead.some((other) => !isLower(other, version) && !before.get(name)?.includes(other));
        if (!isRaised) found = instead.length > 0 || isLock ? instead : ['none'];
      }
      if (found.length > 0) undone.push({ path, text: `${path}: ${name} ${version} → ${found[0]}` });
    }
  }
  return undone;
}

/** One version in a manifest moves dozens in its lock file, so those are listed only where there is nothing else. */
function listStated(mentions: readonly Mention[]): string {
  const stated = mentions.filter(({ path }) => !isGenerated(path));
  return listSome([...new Set((stated.length > 0 ? stated : mentions).map(({ text }) => text))]);
}

/** A tool writes these files, in which other packages' ranges for a name come and go. */
function isGenerated(path: string): boolean {
  return /lock|shrinkwrap|\.sum$/i.test(posix.basename(path));
}
