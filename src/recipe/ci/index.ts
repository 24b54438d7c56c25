import { posix } from 'node:path';
import type { Project } from '../../ecosystems/ecosystem.ts';
import type { Recipe } from '../../goal/recipe.ts';
import { combine } from './combine.ts';
import { type Job, jobsOf } from './jobs.ts';
import { isCheck, type JobReading, readJob } from './read-job.ts';
import {
  type CiEvent,
  eventContexts,
  list,
  parseDocument,
  runsOn,
  type Table,
  type Target,
  table,
  trigger,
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
const MEASURES =
  /bench|(?<![a-z])perf(?:ormance)?(?![a-z])|codspeed|(?:bundle|compressed).size|size.limit|codeql|scorecard/i;
const OTHER_PROJECTS = /downstream|third.?party|ecosystem|reverse.dep/i;
const AUTOMATION =
  /release|publish(?!ed)|deploy|preview|autofix|label|greet|stale|dependabot|renovate|auto.?merge|backport|(?<![a-z])(?:bot|cla|pages)(?![a-z])/i;

/** The recipe that a repository's own GitHub workflows give for a pull request. Nothing is run. */
export async function recipeFromCi(files: Files, target: Target): Promise<Recipe> {
  const project = projectOf(files);
  const workflows = new Map<string, Table>();
  const unreadable: Recipe['leftToCi'] = [];
  const paths = files.paths.filter((path) => /^\.github\/workflows\/[^/]+\.ya?ml$/.test(path)).toSorted();
  for (const path of paths.slice(0, MOST_WORKFLOWS)) {
    const workflow = parseDocument(await project.read(path));
    if (typeof workflow === 'string')
      unreadable.push({ step: 'The whole workflow', why: workflow, from: posix.basename(path) });
    else if (!isGoalkeeper(workflow)) workflows.set(path, workflow);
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
        readings.push(obstacle ? leftWhole(job, obstacle) : screen(await readJob(project, job)));
      }
    }
    return readings;
  };
  let readings = await readAll('pull_request');
  if (!readings.some(mentionsTests)) {
    const pushed = await readAll('push');
    if (pushed.some(hasChecks)) readings = [...readings, ...pushed];
  }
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
  return { ...recipe, leftToCi: tidy([...unreadable, ...left]) };
}

function projectOf(files: Files): Project {
  const paths = new Set(files.paths);
  const texts = new Map<string, string>();
  return {
    files: files.paths,
    has: (path) => paths.has(path),
    read: async (path) => {
      if (paths.has(path) && !texts.has(path))
        texts.set(path, ((await files.read(path)) ?? '').replaceAll('\r\n', '\n'));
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

function mentionsTests({ commands, left }: JobReading): boolean {
  return commands.some(({ role }) => role === 'test') || left.some(({ why }) => why.includes('containers'));
}

function leftWhole(job: Job, why: string): JobReading {
  return { job, tools: [], commands: [], left: [{ step: 'The whole job', why }], isAltered: false };
}

/** Leaves out a job whose purpose is not to judge the code, though it may build it. */
function screen(reading: JobReading): JobReading {
  const { job, commands } = reading;
  const title = `${job.workflowTitle} ${job.title}`;
  if (MEASURES.test(title) && !/test|lint/i.test(job.title))
    return leftWhole(job, 'It measures or scans, and reports to GitHub.');
  if (OTHER_PROJECTS.test(title)) return leftWhole(job, 'It tests other projects against this one.');
  const judges = commands.some(({ role }) => role === 'test' || (role === 'lint' && !AUTOMATION.test(job.title)));
  if (!judges && (AUTOMATION.test(title) || job.definition.environment))
    return leftWhole(job, 'It releases, deploys or acts on the pull request.');
  return reading;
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
