import { posix } from 'node:path';
import type { Project } from '../../ecosystems/project.ts';
import { simpleCommands } from '../../lib/text/shell.ts';
import { type Contexts, conditionHolds, fill, resolve, unknown } from './expressions.ts';
import { inputsOf, localPath, mayFail, type WorkflowJob } from './jobs.ts';
import { statementsOf } from './statements.ts';
import { list, type Obstacle, parseDocument, type Table, table, UNKNOWN_ACTION, WORKSPACE } from './workflows.ts';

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
  /** The variables of the workflow, the job and earlier steps. */
  inherited: Variables;
  env: Variables;
  /** Folders that earlier steps put on the PATH. */
  paths: string[];
  mayFail: boolean;
  /** The step runs only with an entry of the matrix that was not chosen. */
  isOfOtherEntry: boolean;
  obstacle?: Obstacle;
}

const RUNNER_VARIABLES = {
  RUNNER_TEMP: '${{ runner.temp }}',
  RUNNER_OS: '${{ runner.os }}',
  GITHUB_BASE_REF: '${{ github.base_ref }}',
  GITHUB_EVENT_NAME: '${{ github.event_name }}',
  GITHUB_REPOSITORY: '${{ github.repository }}',
};
const MOST_STEPS = 200;
const DEEPEST_ACTION = 5;
const WRITE = /^(.*?)\s*(?:>>|\| *tee -a)\s*"?\$\{?GITHUB_(ENV|PATH)\}?"?$/s;

export function variablesOf(value: unknown, contexts: Contexts): Variables {
  const entries = Object.entries(table(typeof value === 'string' ? resolve(value, contexts) : value));
  return Object.fromEntries(entries.map(([name, text]) => [name, fill(text, contexts)]));
}

/** The steps that run in a job, with local composite actions opened. */
export async function workflowStepsOf(project: Project, job: WorkflowJob): Promise<WorkflowStep[]> {
  const steps: WorkflowStep[] = [];
  const inherited = variablesOf({ ...RUNNER_VARIABLES, ...table(job.workflow.env) }, job.contexts);
  Object.assign(inherited, variablesOf(job.definition.env, { ...job.contexts, env: inherited }));
  const paths: string[] = [];
  const jobDefaults = { ...table(table(job.workflow.defaults).run), ...table(table(job.definition.defaults).run) };
  let checkoutPath = '.';
  let visited = 0;
  const fromRoot = (path: string): string =>
    posix.relative(`/${checkoutPath}`, posix.join('/', path.replace(WORKSPACE, '.'))) || '.';

  const walk = async (
    definitions: unknown,
    outer: Contexts,
    caller: WorkflowStep | undefined,
    depth: number,
  ): Promise<void> => {
    for (const definition of list(definitions).map(table)) {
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
        inherited: { ...inherited },
        env,
        paths: [...paths],
        // A later step may read its outcome, and fail the job then.
        mayFail:
          (mayFail(definition, running) &&
            !JSON.stringify(definitions).includes(`steps.${fill(definition.id, {})}.outcome`)) ||
          (caller?.mayFail ?? false),
        isOfOtherEntry: running.matrix !== outer.matrix || (caller?.isOfOtherEntry ?? false),
      };
      if (step.uses === 'actions/checkout' && !isOtherCheckout(step, running)) {
        checkoutPath = step.inputs.path?.replace(WORKSPACE, '.') || '.';
        if (/^(?:true|recursive)$/.test(step.inputs.submodules ?? ''))
          steps.push({ ...step, uses: '', folder: '.', run: 'git submodule update --init --recursive' });
        continue;
      }
      const local = localPath(uses, running);
      if (local === undefined) {
        if (!step.isOfOtherEntry) recordWrites(step, inherited, paths);
        steps.push(step);
        continue;
      }
      const path = uses.startsWith('./') ? fromRoot(local) : local;
      const found =
        depth < DEEPEST_ACTION ? await readAction(project, path) : { why: 'Its actions call each other too deeply.' };
      if ('why' in found) {
        steps.push({ ...step, obstacle: found });
        continue;
      }
      const { action } = found;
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
      obstacle: { why: `Only a job's first ${MOST_STEPS} steps are read.` },
    });
  return steps;
}

function isOtherCheckout({ inputs: { repository, ref = '', path } }: WorkflowStep, contexts: Contexts): boolean {
  const isOwn = !repository || repository.includes('head.repo') || repository === table(contexts.github).repository;
  return !isOwn || ref.startsWith('origin/') || (Boolean(path) && !/^(?:|HEAD|goal|refs\/pull.*|\$\{\{.*)$/.test(ref));
}

async function readAction(project: Project, folder: string): Promise<{ action: Table } | Obstacle> {
  const path = ['action.yml', 'action.yaml'].map((name) => posix.join(folder, name)).find((file) => project.has(file));
  if (!path) return { why: 'The action does not exist.' };
  const action = parseDocument(await project.read(path));
  if (typeof action === 'string') return { why: action };
  return table(action.runs).using === 'composite' ? { action } : UNKNOWN_ACTION;
}

/** Follows `echo NAME=value >> $GITHUB_ENV`. A value that is computed, or set under a condition, is unknown. */
function recordWrites(step: WorkflowStep, variables: Variables, paths: string[]): void {
  for (const { text } of statementsOf(step.run)) {
    if (!/GITHUB_(?:ENV|PATH)/.test(text)) continue;
    const [, echo = '', file] = WRITE.exec(text) ?? [];
    const [command, ...nested] = simpleCommands(echo) ?? [];
    const known: Variables = {
      ...variables,
      ...step.env,
      GITHUB_WORKSPACE: WORKSPACE,
      PWD: posix.join(WORKSPACE, step.folder),
    };
    const value = (command?.words.slice(1).join(' ') ?? '').replace(
      /\$\{?(\w+)\}?/g,
      (whole, name: string) => known[name] ?? whole,
    );
    const isPlain = echo.startsWith('echo ') && nested.length === 0;
    const [, name, assigned = ''] = /^(\w+)=(.*)$/s.exec(value) ?? [];
    if (isPlain && file === 'PATH' && !/\$(?!HOME|GITHUB_WORKSPACE)|["`\\]/.test(value)) paths.unshift(value);
    else if (isPlain && name && !assigned.replaceAll(WORKSPACE, '').includes('$')) variables[name] = assigned;
    else
      for (const [, set = ''] of text.matchAll(/(?:echo|printf) +["']?(\w+)(?:=|<<)/g))
        variables[set] = unknown(`env.${set}`);
  }
}
