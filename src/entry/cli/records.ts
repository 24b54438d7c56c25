import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { Goal } from '../../goal/state/goal.ts';
import { isGoalId } from '../../goal/state/goal-id.ts';
import type { GoalStore } from '../../goal/store/goal-store.ts';
import { InputError } from '../../lib/errors/errors.ts';
import type { Runtime } from '../../loop/run.ts';
import { picturesIn } from '../../proof/gates/words.ts';
import type { Inputs, Project } from './project.ts';

/** The named goal, or the one that was set last. */
export async function findGoal(store: GoalStore, id: string | undefined): Promise<Goal> {
  if (id !== undefined) {
    const stored = isGoalId(id) ? await store.load(id.toLowerCase()) : undefined;
    if (!stored) throw new InputError(`No local goal has the id \`${id}\`. \`goalkeeper list\` shows them.`);
    return stored.goal;
  }
  const goals = await Promise.all((await store.all()).map(async ([, open]) => (await open()).goal));
  const [latest] = goals.filter(({ parent, review }) => !parent && !review).sort(byAge);
  if (!latest) throw new InputError('There is no local goal. `goalkeeper run "<objective>"` starts one.');
  return latest;
}

export function byAge(one: Goal, other: Goal): number {
  return Date.parse(other.inbox.since) - Date.parse(one.inbox.since);
}

/** A goal's flags stay out of its state, which can be pushed and fetched: they say where the key is sent. */
function flagsFolder({ repository }: Project): string {
  return join(repository.gitFolder, 'goalkeeper');
}

export function backtestsFolder(project: Project): string {
  return join(flagsFolder(project), 'backtests');
}

export function transcriptsFolder(project: Project): string {
  return join(flagsFolder(project), 'transcripts');
}

/** Writes the proof's pictures to a folder, where a person can open them. Someone may have deleted their ref. */
export async function savePictures(project: Project, runtime: Runtime, { proof }: Goal): Promise<string | undefined> {
  const commit = picturesIn(proof)?.commit;
  if (!commit || !(await runtime.remote.obtain(commit))) return undefined;
  const folder = join(flagsFolder(project), 'pictures', commit.slice(0, 7));
  await mkdir(folder, { recursive: true });
  for (const file of await runtime.repository.files(commit))
    await writeFile(join(folder, basename(file)), (await runtime.repository.blobAt(commit, file)) ?? '');
  return folder;
}

export async function rememberInputs(project: Project, id: string, inputs: Inputs): Promise<void> {
  await mkdir(flagsFolder(project), { recursive: true });
  await writeFile(join(flagsFolder(project), `${id}.json`), JSON.stringify(inputs));
}

export async function rememberedInputs(project: Project, id: string): Promise<Inputs> {
  return JSON.parse(await readFile(join(flagsFolder(project), `${id}.json`), 'utf8').catch(() => '{}')) as Inputs;
}
