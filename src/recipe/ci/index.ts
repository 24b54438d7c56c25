import { posix } from 'node:path';
import type { Project } from '../../ecosystems/project.ts';
import type { Recipe } from '../../goal/state/recipe.ts';
import { combine } from './combine.ts';
import { jobsOf } from './jobs.ts';
import { serviceImages } from './needs.ts';
import { isCheck, type JobReading, readJob } from './read-job.ts';
import { hasTests, leftWhole, screen } from './relevance.ts';
import { type CiEvent, eventContexts, list, parseDocument, runsOn, type Table, type Target, table, trigger, whyOnlyPeopleStart } from './workflows.ts';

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
export async function recipeFromCi(files: Files, target: Target): Promise<Recipe> {
  const project = projectOf(files);
  const workflows = new Map<string, Table>();
  const unreadable: Recipe['leftToCi'] = [];
  const running: string[] = [];
  const paths = files.paths.filter((path) => /^\.github\/workflows\/[^/]+\.ya?ml$/.test(path)).toSorted();
  for (const path of paths.slice(0, MOST_WORKFLOWS)) {
    const workflow = parseDocument(await project.read(path));
    if (typeof workflow === 'string')
      unreadable.push({ step: 'The whole workflow', why: workflow, from: posix.basename(path) });
    else if (!isGoalkeeper(workflow)) workflows.set(path, workflow);
    else running.push(...Object.values(table(workflow.jobs)).flatMap((job) => serviceImages(table(job).services, {})));
  }
  const readAll = async (event: CiEvent): Promise<JobReading[]> => {
    const readings: JobReading[] = [];
    for (const [path, workflow] of workflows) {
      if (!runsOn(workflow, event, target.base)) continue;
      // On a push, a workflow that pull requests start too would only add its release jobs.
      if (event === 'push' && runsOn(workflow, 'pull_request', target.base)) continue;
      for (const job of await jobsOf(project, path, workflow, eventContexts(event, target))) {
        const obstacle =
          job.obstacle ?? (readings.length < MOST_JOBS ? undefined : `Only the first ${MOST_JOBS} jobs are read.`);
        readings.push(obstacle ? leftWhole(job, obstacle) : screen(await readJob(project, job, running)));
      }
    }
    return readings;
  };
  let readings = await readAll('pull_request');
  if (!readings.some(hasTests)) {
    const pushed = await readAll('push');
    if (pushed.some(hasChecks)) readings = [...readings, ...pushed];
  }
  // Most workflows for this event only label or greet, so they count only where they hold the tests.
  if (!readings.some(hasTests)) readings = [...readings, ...(await readAll('pull_request_target')).filter(hasTests)];
  // Where CI has nothing for Linux, its commands for another system are still the best evidence.
  const hasLinux = readings.some((reading) => !reading.job.otherRunner && hasChecks(reading));
  const recipe = combine(
    readings.map((reading) => {
      const { job } = reading;
      return job.otherRunner && (hasLinux || !hasChecks(reading))
        ? leftWhole(job, `It runs on ${job.otherRunner}.`)
        : reading;
    }),
  );
  const left = recipe.leftToCi.filter(
    ({ step, from }) => !recipe.checks.some((check) => check.command === step && check.from === from),
  );
  const needsPerson = [...workflows].flatMap(([path, workflow]) => {
    const cause = whyOnlyPeopleStart(workflow, target.base);
    return cause ? [{ file: posix.basename(path), cause }] : [];
  });
  return { ...recipe, leftToCi: tidy([...unreadable, ...left]), ...(needsPerson.length > 0 && { needsPerson }) };
}

function projectOf(files: Files): Project {
  const paths = new Set(files.paths);
  const texts = new Map<string, string>();
  return {
    files: files.paths,
    has: (path) => paths.has(path),
    read: async (path) => {
      if (paths.has(path) && !texts.has(path))
        texts.set(path, ((await files.read(path)) ?? '').replace(/^\uFEFF/, '').replaceAll('\r\n', '\n'));
      return texts.get(path) ?? '';
    },
  };
}

/** In Goalkeeper's own repository the action is `./`, so the workflow is known by its command too. */
function isGoalkeeper(workflow: Table): boolean {
  const steps = Object.values(table(workflow.jobs)).flatMap((job) => list(table(job).steps));
  return (
    steps.some((step) => /\/goalkeeper@/i.test(JSON.stringify(table(step).uses ?? ''))) ||
    (trigger(workflow, 'issue_comment') !== undefined && steps.some((step) => table(step).uses === './'))
  );
}

function hasChecks({ commands }: JobReading): boolean {
  return commands.some(isCheck);
}

/** One short line for each distinct step. */
function tidy(entries: Recipe['leftToCi']): Recipe['leftToCi'] {
  const lines = entries.map((entry) => {
    const step = entry.step.trim().replace(/\s+/g, ' ');
    return { ...entry, step: step.length > LONGEST_STEP ? `${step.slice(0, LONGEST_STEP - 1)}…` : step };
  });
  const key = ({ step, why, from }: (typeof lines)[number]): string =>
    [step, why, step.startsWith('The whole') && from].join('\n');
  const distinct = [...Map.groupBy(lines, key).values()].flatMap((group) => group.slice(0, 1));
  if (distinct.length <= MOST_LEFT) return distinct;
  const more = {
    step: `${distinct.length - MOST_LEFT} more steps`,
    why: 'The list is too long to show.',
    from: '.github/workflows',
  };
  return [...distinct.slice(0, MOST_LEFT), more];
}
