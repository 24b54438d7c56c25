import { parseDocument, timeLimitsOf } from '../../../recipe/ci/workflows.ts';
import { type Job, mayHaveFailed } from '../api/runs.ts';
import type { Bot } from '../context.ts';
import type { CiRun } from '../inbound/trigger.ts';

/** GitHub gives a job this long to end, once its time is up. */
const ENDING_MINUTES = 5;
const MOST_RUNS_READ = 5;

export interface FailedJob extends Job {
  /** The minutes that it ran out of. */
  limit?: number;
}

/** The jobs that failed or ran out of time. One that was cancelled at any other moment did neither. */
export async function failedJobs({ github }: Bot, { id, path }: Pick<CiRun, 'id' | 'path'>): Promise<FailedJob[]> {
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

/** The same, of the workflow's latest run on a branch that came to a result. */
export async function failedJobsOn(bot: Bot, branch: string, { workflow_id, path }: CiRun): Promise<FailedJob[]> {
  const runs = await bot.github.runs.endedOn(branch, workflow_id);
  const candidates = runs.filter(({ conclusion }) => conclusion === 'success' || mayHaveFailed(conclusion));
  for (const { id, conclusion } of candidates.slice(0, MOST_RUNS_READ)) {
    const failed = conclusion === 'success' ? [] : await failedJobs(bot, { id, path });
    if (conclusion !== 'cancelled' || failed.length > 0) return failed;
  }
  return [];
}
