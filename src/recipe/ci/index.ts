import { posix } from 'node:path';
import { type Project, plainText } from '../../ecosystems/project.ts';
import { combineJobs } from './combine.ts';
import { jobsOf } from './jobs.ts';
import { serviceImages } from './needs.ts';
import { isCheck, type JobRecipe, readJob } from './read-job.ts';
import { dropIfIrrelevant, hasTests, leaveWholeJob } from './relevance.ts';
import {
  type CiEvent,
  type CiRecipe,
  type CiTarget,
  eventContexts,
  eventFilters,
  type LeftToCi,
  list,
  parseDocument,
  runsOn,
  type Table,
  table,
  whyOnlyPeopleStart,
} from './workflows.ts';

/** A read-only view of a git tree. */
export interface Files {
  paths: readonly string[];
  read: (path: string) => Promise<string | undefined> | string | undefined;
}

const MOST_WORKFLOWS = 100;
const MOST_JOBS = 150;
const MOST_LEFT = 100;
const LONGEST_STEP = 120;

/** The recipe that a repository's own GitHub workflows give for a pull request. Nothing is run. */
export async function recipeFromCi(files: Files, target: CiTarget): Promise<CiRecipe> {
  const project = projectOf(files);
  const workflows = new Map<string, Table>();
  const unreadable: LeftToCi[] = [];
  const running: string[] = [];
  const paths = files.paths.filter((path) => /^\.github\/workflows\/[^/]+\.ya?ml$/.test(path)).toSorted();
  for (const path of paths.slice(0, MOST_WORKFLOWS)) {
    const workflow = parseDocument(await project.read(path));
    if (typeof workflow === 'string')
      unreadable.push({ step: 'The whole workflow', why: workflow, cause: 'whole', from: posix.basename(path) });
    else if (!isGoalkeeper(workflow)) workflows.set(path, workflow);
    else running.push(...Object.values(table(workflow.jobs)).flatMap((job) => serviceImages(table(job).services, {})));
  }
  const readAll = async (event: CiEvent): Promise<JobRecipe[]> => {
    const jobRecipes: JobRecipe[] = [];
    for (const [path, workflow] of workflows) {
      if (!runsOn(workflow, event, target.base)) continue;
      // On a push, a workflow that pull requests start too would only add its release jobs.
      if (event === 'push' && runsOn(workflow, 'pull_request', target.base)) continue;
      for (const job of await jobsOf(project, path, workflow, eventContexts(event, target))) {
        const obstacle =
          job.obstacle ?? (jobRecipes.length < MOST_JOBS ? undefined : `Only the first ${MOST_JOBS} jobs are read.`);
        jobRecipes.push(
          obstacle ? leaveWholeJob(job, obstacle) : dropIfIrrelevant(await readJob(project, job, running)),
        );
      }
    }
    return jobRecipes;
  };
  let jobRecipes = await readAll('pull_request');
  if (!jobRecipes.some(hasTests)) {
    const pushed = await readAll('push');
    if (pushed.some(hasChecks)) jobRecipes = [...jobRecipes, ...pushed];
  }
  // Most workflows for this event only label or greet, so they count only where they hold the tests.
  if (!jobRecipes.some(hasTests))
    jobRecipes = [...jobRecipes, ...(await readAll('pull_request_target')).filter(hasTests)];
  // Where CI has nothing for Linux, its commands for another system are still the best evidence.
  const hasLinux = jobRecipes.some((jobRecipe) => !jobRecipe.job.otherRunner && hasChecks(jobRecipe));
  const recipe = combineJobs(
    jobRecipes.map((jobRecipe) => {
      const { job } = jobRecipe;
      return job.otherRunner && (hasLinux || !hasChecks(jobRecipe))
        ? leaveWholeJob(job, `It runs on ${job.otherRunner}.`)
        : jobRecipe;
    }),
  );
  const left = recipe.leftToCi.filter(
    ({ step, from }) => !recipe.checks.some((check) => check.command === step && check.from === from),
  );
  const needsPerson = [...workflows].flatMap(([path, workflow]) => {
    const cause = whyOnlyPeopleStart(workflow, target.base);
    return cause ? [{ file: posix.basename(path), cause }] : [];
  });
  return {
    ...recipe,
    leftToCi: condenseLeftToCi([...unreadable, ...left]),
    ...(needsPerson.length > 0 && { needsPerson }),
  };
}

function projectOf(files: Files): Project {
  const paths = new Set(files.paths);
  const texts = new Map<string, string>();
  return {
    files: files.paths,
    has: (path) => paths.has(path),
    read: async (path) => {
      if (paths.has(path) && !texts.has(path)) texts.set(path, plainText((await files.read(path)) ?? ''));
      return texts.get(path) ?? '';
    },
  };
}

/** In Goalkeeper's own repository the action is `./`, so the workflow is known by its command too. */
function isGoalkeeper(workflow: Table): boolean {
  const steps = Object.values(table(workflow.jobs)).flatMap((job) => list(table(job).steps));
  return (
    steps.some((step) => /\/goalkeeper@/i.test(JSON.stringify(table(step).uses ?? ''))) ||
    (eventFilters(workflow, 'issue_comment') !== undefined && steps.some((step) => table(step).uses === './'))
  );
}

function hasChecks({ commands }: JobRecipe): boolean {
  return commands.some(isCheck);
}

/** One short line for each distinct step. */
function condenseLeftToCi(entries: LeftToCi[]): LeftToCi[] {
  const lines = entries.map((entry) => {
    const step = entry.step.trim().replace(/\s+/g, ' ');
    return { ...entry, step: step.length > LONGEST_STEP ? `${step.slice(0, LONGEST_STEP - 1)}…` : step };
  });
  const key = ({ step, why, cause, from }: LeftToCi): string => [step, why, cause === 'whole' && from].join('\n');
  const distinct = [...Map.groupBy(lines, key).values()].flatMap((group) => group.slice(0, 1));
  if (distinct.length <= MOST_LEFT) return distinct;
  const more = {
    step: `${distinct.length - MOST_LEFT} more steps`,
    why: 'The list is too long to show.',
    from: '.github/workflows',
  };
  return [...distinct.slice(0, MOST_LEFT), more];
}
