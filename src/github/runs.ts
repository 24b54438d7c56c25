import { Area } from './area.ts';
import { unless } from './client.ts';
import { PAGE } from './feed.ts';

export interface Job {
  id: number;
  name: string;
}

export function isFailure(conclusion: string | null | undefined): boolean {
  return conclusion === 'failure' || conclusion === 'timed_out';
}

/** Workflow runs: Goalkeeper's own, and the repository's CI. */
export class Runs extends Area {
  async hasEnded(run: string, attempt: number): Promise<boolean> {
    const query = { ...this.repo, run_id: Number(run), attempt_number: attempt };
    return (await this.octokit.actions.getWorkflowRunAttempt(query)).data.status === 'completed';
  }

  async dispatch(workflow: string, ref: string, goal: string): Promise<void> {
    await this.octokit.actions.createWorkflowDispatch({ ...this.repo, workflow_id: workflow, ref, inputs: { goal } });
  }

  /** Of the run's latest attempt, so a failure that a re-run has fixed is not among them. */
  async failedJobs(run: number): Promise<Job[]> {
    const query = { ...this.repo, run_id: run, per_page: PAGE };
    const jobs = await this.octokit.paginate(this.octokit.actions.listJobsForWorkflowRun, query);
    return jobs.filter(({ conclusion }) => isFailure(conclusion));
  }

  /** The jobs that failed when the workflow last ran to its end on a branch of this repository. */
  async failedJobsOn(branch: string, workflow: number): Promise<Job[]> {
    const query = { ...this.repo, workflow_id: workflow, branch, status: 'completed', per_page: 30 } as const;
    const { data } = await this.octokit.actions.listWorkflowRuns(query);
    const latest = data.workflow_runs.find(
      ({ conclusion, head_repository, repository }) =>
        head_repository?.id === repository.id && (conclusion === 'success' || isFailure(conclusion)),
    );
    return latest && isFailure(latest.conclusion) ? this.failedJobs(latest.id) : [];
  }

  /** `undefined` if the log has expired or was deleted. */
  async log(job: number): Promise<ReadableStream<Uint8Array> | undefined> {
    const query = { ...this.repo, job_id: job, request: { parseSuccessResponseBody: false } };
    const response = await unless([404, 410], this.octokit.actions.downloadJobLogsForWorkflowRun(query));
    return response?.data as ReadableStream<Uint8Array> | undefined;
  }
}
