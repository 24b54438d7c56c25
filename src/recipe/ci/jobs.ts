import { firstLine } from '../../ecosystems/ci-rules.ts';
import type { Project } from '../../ecosystems/project.ts';
import { type Contexts, conditionHolds, fill, resolve, unknownIn } from './expressions.ts';
import { bestFirst, chooseEntries, entriesOf } from './matrix.ts';
import { eventFilters, list, parseDocument, type Table, table } from './workflows.ts';

/** One job that the event starts, with one entry of its matrix. */
export interface WorkflowJob {
  from: string;
  /** The job's id and its name. */
  title: string;
  definition: Table;
  workflow: Table;
  contexts: Contexts;
  /** The entries of the job's matrix that were not chosen, best first. */
  otherEntries: unknown[];
  /** The runner, if it is not an ordinary Linux one. */
  otherRunner?: string;
  /** Why the whole job is left to CI. */
  obstacle?: string;
}

const MOST_JOBS = 100;
const MOST_TASKS = 16;
const DEEPEST_CALL = 4;
const OTHER_RUNNER = /windows|macos|mac-|darwin|win-|bsd|gpu|-arm|s390|ppc/i;

/** The path in this repository that a `uses` names, if it names one. */
export function localPath(uses: string, contexts: Contexts): string | undefined {
  const own = `${fill('${{ github.repository }}', contexts)}/`;
  if (/^[.$]\//.test(uses)) return uses.slice(2).replace(/\/$/, '');
  return uses.startsWith(own) ? uses.slice(own.length).replace(/@.*/, '') : undefined;
}

/** The values that a caller gives, over the defaults that the callee declares. */
export function inputsOf(declared: unknown, given: Table, contexts: Contexts): Table {
  const defaults = Object.entries(table(declared)).map(([name, input]) => [
    name,
    resolve(table(input).default ?? '', contexts),
  ]);
  return { ...Object.fromEntries(defaults), ...given };
}

/** The jobs of a workflow, each after those that it needs, with local reusable workflows opened. */
export async function jobsOf(
  project: Project,
  path: string,
  workflow: Table,
  outer: Contexts,
  callers: readonly string[] = [],
): Promise<WorkflowJob[]> {
  const jobs: WorkflowJob[] = [];
  for (const [id, definition] of startedJobs(workflow, outer)) {
    const from = `${path.split('/').at(-1)}, job ${id}`;
    const matrix = await withStatedVersions(resolve(table(definition.strategy).matrix, outer), workflow, project);
    const entries = entriesOf(matrix);
    const runnerOf = (entry: unknown): string => {
      const runner = resolve(definition['runs-on'], { ...outer, matrix: entry });
      return list(table(runner).labels ?? table(runner).group ?? runner).join(', ');
    };
    // A caller has no runner of its own, and passes one down from its matrix.
    const isLinux = (entry: unknown): boolean =>
      !OTHER_RUNNER.test(
        definition.uses ? JSON.stringify(resolve(definition.with ?? {}, { ...outer, matrix: entry })) : runnerOf(entry),
      );
    const isRequired = (entry: unknown): boolean => !mayFail(definition, { ...outer, matrix: entry });
    const candidates = prefer(prefer(entries, isLinux), isRequired);
    const chosen = chooseEntries(candidates);
    for (const [index, entry] of chosen.slice(0, MOST_TASKS + 1).entries()) {
      const contexts = { ...outer, matrix: entry, strategy: { 'job-index': index, 'job-total': chosen.length } };
      // A value of the matrix, such as the build type `Release`, does not say what the job is for.
      const name = typeof definition.name === 'string' ? definition.name.split(/\$\{\{[^}]*\}\}/).join(' ') : '';
      const job: WorkflowJob = {
        from,
        title: `${id} ${name}`,
        definition,
        workflow,
        contexts,
        otherEntries: bestFirst(candidates.filter((other) => !chosen.includes(other))).slice(0, MOST_TASKS),
        otherRunner: definition.uses || isLinux(entry) ? undefined : runnerOf(entry),
      };
      if (jobs.length >= MOST_JOBS)
        return [...jobs, { ...job, obstacle: `Only the first ${MOST_JOBS} jobs of a workflow are read.` }];
      if (index === MOST_TASKS)
        jobs.push({ ...job, obstacle: `Only the first ${MOST_TASKS} tasks of its matrix are taken.` });
      else if (!isRequired(entry)) jobs.push({ ...job, obstacle: 'CI lets it fail.' });
      else if (definition.uses) jobs.push(...(await calledJobs(project, job, [...callers, path])));
      else jobs.push(job);
    }
  }
  return jobs;
}

/** Where another job computes the list of versions, one that the workflow states elsewhere stands in. */
async function withStatedVersions(matrix: unknown, workflow: Table, project: Project): Promise<unknown> {
  const axis = Object.entries(table(matrix)).find(([, values]) => typeof values === 'string' && unknownIn(values))?.[0];
  if (!axis) return matrix;
  const input = `${axis.replace(/[-_]?versions?$/, '')}-version`;
  for (const step of Object.values(table(workflow.jobs)).flatMap((job) => list(table(job).steps))) {
    const inputs = table(table(step).with);
    const version = fill(inputs[input], {}) || firstLine(await project.read(fill(inputs[`${input}-file`], {})));
    if (version && /^\d[\d.]*$/.test(version)) return { ...table(matrix), [axis]: [version] };
  }
  return matrix;
}

export function mayFail(definition: Table, contexts: Contexts): boolean {
  return fill(definition['continue-on-error'], contexts) === 'true';
}

function prefer<Entry>(entries: Entry[], test: (entry: Entry) => boolean): Entry[] {
  return entries.some(test) ? entries.filter(test) : entries;
}

/** A job whose `if` only CI can decide, such as one on changed paths, is taken to run. */
function startedJobs(workflow: Table, contexts: Contexts): Map<string, Table> {
  const all = table(workflow.jobs);
  const started = new Map<string, Table>();
  const seen = new Set<string>();
  const visit = (id: string): boolean => {
    if (seen.has(id) || !(id in all)) return started.has(id);
    seen.add(id);
    const job = table(all[id]);
    const needsRan = list(job.needs).map(String).map(visit).every(Boolean);
    const runsAnyway = typeof job.if === 'string' && /always\(\)|cancelled\(\)|failure\(\)/.test(job.if);
    if ((needsRan || runsAnyway) && conditionHolds(job.if, contexts) !== false) started.set(id, job);
    return started.has(id);
  };
  for (const id of Object.keys(all)) visit(id);
  return started;
}

async function calledJobs(project: Project, job: WorkflowJob, callers: readonly string[]): Promise<WorkflowJob[]> {
  const uses = fill(job.definition.uses, job.contexts);
  const path = localPath(uses, job.contexts);
  const left = (obstacle: string): WorkflowJob[] => [{ ...job, obstacle }];
  if (path === undefined) return left(`It calls ${uses.replace(/@.*/, '')}, in another repository.`);
  if (!project.has(path)) return left(`It calls ${path}, which does not exist.`);
  if (callers.includes(path) || callers.length > DEEPEST_CALL) return left('Its workflows call each other too deeply.');
  const called = parseDocument(await project.read(path));
  if (typeof called === 'string') return left(called);
  const given = table(resolve(job.definition.with, job.contexts));
  const inputs = inputsOf(eventFilters(called, 'workflow_call')?.inputs, given, job.contexts);
  const jobs = await jobsOf(project, path, called, { ...job.contexts, matrix: {}, inputs }, callers);
  return jobs.map((inner) => ({ ...inner, title: `${job.title} ${inner.title}` }));
}
