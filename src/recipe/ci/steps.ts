import { posix } from 'node:path';
import type { Project } from '../../ecosystems/project.ts';
import { type Contexts, conditionHolds, fill, resolve } from './expressions.ts';
import { inputsOf, localPath, mayFail, type WorkflowJob } from './jobs.ts';
import { list, parseDocument, type Table, table, WORKSPACE } from './workflows.ts';

export type Variables = Record<string, string>;

/** A step with its expressions filled in. */
export interface WorkflowStep {
  name: string;
  run: string;
  /** The action, in lower case and without its version. */
  uses: string;
  ref: string;
  inputs: Variables;
  shell: string;
  folder: string;
  /** The step's own variables, and those of the actions that called it. */
  env: Variables;
  mayFail: boolean;
  /** The step runs only with an entry of the matrix that was not chosen. */
  isOfOtherEntry: boolean;
  /** Why the step is left to CI. */
  obstacle?: string;
}

export const UNKNOWN_ACTION = 'The action runs only on GitHub.';
const MOST_STEPS = 200;
const DEEPEST_ACTION = 5;
/** Paths are resolved against a folder that has a parent, so that `..` does not become the checkout's root. */
const ANY_WORKSPACE = '/runner/repository';

export function variablesOf(value: unknown, contexts: Contexts): Variables {
  const entries = Object.entries(table(typeof value === 'string' ? resolve(value, contexts) : value));
  return Object.fromEntries(entries.map(([name, text]) => [name, fill(text, contexts)]));
}

/** The steps that run in a job with the `inherited` variables, with local composite actions opened. */
export async function workflowStepsOf(
  project: Project,
  job: WorkflowJob,
  inherited: Variables,
): Promise<WorkflowStep[]> {
  const steps: WorkflowStep[] = [];
  const jobDefaults = { ...table(table(job.workflow.defaults).run), ...table(table(job.definition.defaults).run) };
  let checkoutPath = '.';
  let visited = 0;
  const fromRoot = (path: string): string =>
    posix.relative(posix.join(ANY_WORKSPACE, checkoutPath), posix.join(ANY_WORKSPACE, path.replace(WORKSPACE, '.'))) ||
    '.';

  const walk = async (
    definitions: unknown,
    outer: Contexts,
    caller: WorkflowStep | undefined,
    depth: number,
  ): Promise<void> => {
    // Steps under `parallel` run one after another here.
    for (const definition of list(definitions)
      .flatMap((step) => list(table(step).parallel ?? step))
      .map(table)) {
      if (++visited > MOST_STEPS) return;
      const before = { ...outer, env: { ...inherited, ...caller?.env } };
      const env = { ...caller?.env, ...variablesOf(definition.env, before) };
      const running = [outer.matrix, ...job.otherEntries]
        .map((matrix) => ({ ...outer, matrix, env: { ...inherited, ...env } }))
        .find((candidate) => conditionHolds(definition.if, candidate) !== false);
      if (!running) continue;
      // The job's defaults do not reach into a composite action.
      const settings: Table = { ...(caller ? {} : jobDefaults), ...definition };
      const uses = fill(definition.uses, running);
      const folder = fill(settings['working-directory'], running);
      const step: WorkflowStep = {
        name: fill(definition.name, running),
        run: fill(definition.run, running),
        uses: uses.replace(/@.*/, '').toLowerCase(),
        ref: uses.split('@')[1] ?? '',
        inputs: variablesOf(definition.with, running),
        shell: fill(settings.shell, running),
        folder: folder.startsWith('/') ? folder : folder ? fromRoot(folder) : '.',
        env,
        // A later step may read its outcome, and fail the job then.
        mayFail:
          (mayFail(definition, running) &&
            !JSON.stringify(definitions).includes(`steps.${fill(definition.id, {})}.outcome`)) ||
          (caller?.mayFail ?? false),
        isOfOtherEntry: running.matrix !== outer.matrix || (caller?.isOfOtherEntry ?? false),
      };
      if (step.uses === 'actions/checkout') {
        if (isOtherCheckout(step, running)) step.obstacle = 'It works on another repository or commit.';
        else checkoutPath = step.inputs.path?.replace(WORKSPACE, '.') || '.';
      }
      const local = localPath(uses, running);
      if (local === undefined) {
        steps.push(step);
        continue;
      }
      const path = uses.startsWith('./') ? fromRoot(local) : local;
      const action =
        depth < DEEPEST_ACTION ? await readAction(project, path) : 'Its actions call each other too deeply.';
      if (typeof action === 'string') {
        steps.push({ ...step, obstacle: action });
        continue;
      }
      const inputs = variablesOf(inputsOf(action.inputs, step.inputs, running), {});
      const github = { ...table(outer.github), action_path: `${WORKSPACE}/${path}` };
      await walk(table(action.runs).steps, { ...running, inputs, github }, step, depth + 1);
    }
  };
  await walk(job.definition.steps, job.contexts, undefined, 0);
  const last = steps.at(-1);
  if (last && visited > MOST_STEPS)
    steps.push({
      ...last,
      name: 'The remaining steps',
      obstacle: `Only a job's first ${MOST_STEPS} steps are read.`,
    });
  return steps;
}

function isOtherCheckout({ inputs: { repository, ref = '', path } }: WorkflowStep, contexts: Contexts): boolean {
  const isOwn = !repository || repository.includes('head.repo') || repository === table(contexts.github).repository;
  return !isOwn || ref.startsWith('origin/') || (Boolean(path) && !/^(?:|HEAD|goal|refs\/pull.*|\$\{\{.*)$/.test(ref));
}

/** A composite action, or the reason why it cannot be opened. */
async function readAction(project: Project, folder: string): Promise<Table | string> {
  const path = ['action.yml', 'action.yaml'].map((name) => posix.join(folder, name)).find((file) => project.has(file));
  if (!path) return 'The action does not exist.';
  const action = parseDocument(await project.read(path));
  return typeof action === 'string' || table(action.runs).using === 'composite' ? action : UNKNOWN_ACTION;
}
