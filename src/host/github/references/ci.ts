import { count } from '../../../lib/text/clip.ts';
import { parseDocument, timeLimitsOf } from '../../../recipe/ci/workflows.ts';
import type { GitHub } from '../api/github.ts';
import { type CiJob, mayHaveFailed, type WorkflowRun } from '../api/runs.ts';
import { failingPart } from './ci-log.ts';

const MOST_LOGS = 3;
/** GitHub gives a job this long to end, once its time is up. */
const ENDING_MINUTES = 5;
/** The events that test a commit. A run for any other, such as a comment, may print a stranger's words. */
const CI_EVENTS = ['push', 'pull_request', 'merge_group', 'schedule', 'workflow_dispatch', 'dynamic'];

export interface FailedJob extends CiJob {
  /** The job's `timeout-minutes`, if it ran out of time. */
  limit?: number;
}

/** The jobs that failed or ran out of time. One that was cancelled at any other moment did neither. */
export async function failedJobs(github: GitHub, { id, path }: { id: number; path?: string }): Promise<FailedJob[]> {
  const jobs = (await github.runs.jobs(id)).filter(({ conclusion }) => mayHaveFailed(conclusion));
  const text = path && jobs.some(({ conclusion }) => conclusion === 'cancelled') ? await github.readFile(path) : '';
  const workflow = text ? parseDocument(text) : {};
  return jobs.flatMap((job): FailedJob[] => {
    if (job.conclusion !== 'cancelled') return [job];
    const minutes = (Date.parse(job.completed_at ?? '') - Date.parse(job.started_at)) / 60_000;
    const limits = timeLimitsOf(typeof workflow === 'string' ? {} : workflow, job.name);
    const limit = limits.find((most) => minutes >= most && minutes <= most + ENDING_MINUTES);
    return limit === undefined ? [] : [{ ...job, limit }];
  });
}

/** The failing part of the log of each of the first jobs. */
export async function describeJobs({ runs }: GitHub, jobs: readonly FailedJob[]): Promise<string[]> {
  const parts: string[] = [];
  for (const { id, name, limit } of jobs.slice(0, MOST_LOGS)) {
    const log = await runs.log(id);
    parts.push(
      `The job "${name}"${limit ? ` ran out of its ${count(limit, 'minute')}` : ''}:\n${log ? await failingPart(log) : 'Its log is gone.'}`,
    );
  }
  return jobs.length > MOST_LOGS ? [...parts, `And ${count(jobs.length - MOST_LOGS, 'more job')}.`] : parts;
}

/** Whether the run tested a commit of this repository, so that no stranger chose what it printed. */
export function isOwnCi({ event, head_repository, repository }: WorkflowRun): boolean {
  return CI_EVENTS.includes(event) && head_repository?.id === repository.id;
}

/** Each workflow's latest run for each event, of `runs` with the newest first. A fork's count only on request. */
export function latestCi(runs: readonly WorkflowRun[], withForks = false): WorkflowRun[] {
  const ofCi = runs.filter((run) => isOwnCi(run) || (withForks && run.event === 'pull_request'));
  const groups = Map.groupBy(ofCi, ({ workflow_id, event }) => `${workflow_id} ${event}`);
  return [...groups.values()].flatMap((group) => group.slice(0, 1));
}
