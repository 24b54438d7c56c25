import { posix } from 'node:path';
import { folderView, type Project } from '../../ecosystems/project.ts';
import type { Recipe } from '../../goal/state/recipe.ts';
import { jobsOf, type WorkflowJob } from './jobs.ts';
import { compareCosts, isUnusual } from './matrix.ts';
import { type CiJob, containersOf, imageName, readJob } from './read-job.ts';
import {
  type CiEvent,
  type CiTarget,
  eventContexts,
  eventFilters,
  list,
  parseDocument,
  pathFilter,
  runsOn,
  type Table,
  table,
  whyOnlyPeopleStart,
} from './workflows.ts';

/** A repository's workflows, expanded for a pull request. Nothing has been run. */
export interface Ci extends Pick<Recipe, 'leftToCi' | 'needsPerson'> {
  /** The Linux jobs of a pull request, and then groups that stand in if no test has run. Each has its likeliest job first. */
  groups: CiJob[][];
}

const MOST_WORKFLOWS = 100;
const MOST_JOBS = 150;
/** These only order the jobs. The first job that runs tests decides the versions of the tools. */
const LIKELY_JOB = /\b(?:tests?|unit|specs?)\b|^(?:ci|main|build|linux)\b/i;
export const END_TO_END = /e2e|end.to.end|integration|browser|playwright|cypress/i;

export function isWorkflow(path: string): boolean {
  return /^\.github\/workflows\/[^/]+\.ya?ml$/.test(path);
}

export async function readCi(files: Project, target: CiTarget): Promise<Ci> {
  const project = folderView(files, '.');
  const workflows = new Map<string, Table>();
  const leftToCi: Recipe['leftToCi'] = [];
  const running: string[] = [];
  for (const [index, path] of project.files.filter(isWorkflow).toSorted().entries()) {
    const workflow =
      index < MOST_WORKFLOWS
        ? parseDocument(await project.read(path))
        : `Only the first ${MOST_WORKFLOWS} workflows are read.`;
    if (typeof workflow === 'string')
      leftToCi.push({ step: 'The whole workflow', why: workflow, from: posix.basename(path) });
    else if (isGoalkeeper(workflow)) running.push(...serviceImages(workflow));
    else workflows.set(path, workflow);
  }

  const groups: Record<CiEvent | 'otherRunner', CiJob[]> = {
    pull_request: [],
    push: [],
    pull_request_target: [],
    otherRunner: [],
  };
  const leave = ({ from }: WorkflowJob, why: string): unknown => leftToCi.push({ step: 'The whole job', why, from });
  let count = 0;
  for (const [path, workflow] of workflows) {
    const event = (['pull_request', 'push', 'pull_request_target'] as const).find((one) =>
      runsOn(workflow, one, target.base),
    );
    if (!event) continue;
    // A push to the goal's branch may start the workflow too, for other paths.
    const onPush = runsOn(workflow, 'push', 'goal/1-any') ? pathFilter(workflow, 'push') : pathFilter(workflow, event);
    const paths = String(onPush) === String(pathFilter(workflow, event)) ? onPush : undefined;
    for (const found of await jobsOf(project, path, workflow, eventContexts(event, target))) {
      const obstacle =
        found.obstacle ?? (++count > MOST_JOBS ? `Only the first ${MOST_JOBS} jobs are read.` : undefined);
      const why = obstacle ?? (found.otherRunner && `It runs on ${found.otherRunner}.`);
      if (why && event === 'pull_request') leave(found, why);
      if (obstacle) continue;
      const job = { ...(await readJob(project, found, running)), paths };
      if (job.commands.length > 0) groups[found.otherRunner ? 'otherRunner' : event].push(job);
      else if (!why && event === 'pull_request') leftToCi.push(...job.surroundings.leftToCi);
    }
  }
  const needsPerson = [...workflows].flatMap(([path, workflow]) => {
    const cause = whyOnlyPeopleStart(workflow, target.base);
    return cause ? [{ file: posix.basename(path), cause }] : [];
  });
  return {
    groups: Object.values(groups).map((jobs) => jobs.toSorted((a, b) => compareCosts(cost(a), cost(b)))),
    leftToCi,
    ...(needsPerson.length > 0 && { needsPerson }),
  };
}

function cost({ from, title, surroundings, paths }: CiJob): number[] {
  const versions = surroundings.tools.map(({ version = '' }) => version);
  const name = `${from.replace(/^main\./, '')} ${title.replace(/^main /, '')}`;
  return [
    END_TO_END.test(name),
    [name, ...versions].some(isUnusual),
    !LIKELY_JOB.test(title.replaceAll('_', ' ')),
    !/test/i.test(title),
    // A suite that runs only for some paths is that of a part.
    paths !== undefined && paths[0] !== '**',
  ].map(Number);
}

function serviceImages(workflow: Table): string[] {
  const containers = Object.values(table(workflow.jobs)).flatMap((job) => containersOf(table(job).services, {}));
  return containers.map(({ image }) => imageName(image));
}

/** In Goalkeeper's own repository the action is `./`, so the workflow is known by its command too. */
function isGoalkeeper(workflow: Table): boolean {
  const steps = Object.values(table(workflow.jobs)).flatMap((job) => list(table(job).steps));
  return (
    steps.some((step) => /\/goalkeeper@/i.test(JSON.stringify(table(step).uses ?? ''))) ||
    (eventFilters(workflow, 'issue_comment') !== undefined && steps.some((step) => table(step).uses === './'))
  );
}
