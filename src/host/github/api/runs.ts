import type { RestEndpointMethodTypes as Endpoints } from '@octokit/rest';
import { ApiSection, ignoreStatuses } from './client.ts';
import { PAGE } from './feed.ts';

export type CiJob = Endpoints['actions']['getJobForWorkflowRun']['response']['data'];

export interface WorkflowRun {
  id: number;
  path: string;
  event: string;
  workflow_id: number;
  head_sha: string;
  conclusion: string | null;
  repository: { id: number };
  head_repository?: { id: number } | null;
}

/** A check that failed outside GitHub Actions, with all that it told GitHub. */
export interface OutsideCheck {
  name: string;
  text: string;
}

/** A job that ran out of time concludes `cancelled`, as one that a person cancelled does. */
export function mayHaveFailed(conclusion: string | null | undefined): boolean {
  return conclusion === 'failure' || conclusion === 'timed_out' || conclusion === 'cancelled';
}

/** Workflow runs: Goalkeeper's own, and the repository's CI. */
export class Runs extends ApiSection {
  async hasEnded(run: string, attempt: number): Promise<boolean> {
    const query = { ...this.repo, run_id: Number(run), attempt_number: attempt };
    return (await this.octokit.actions.getWorkflowRunAttempt(query)).data.status === 'completed';
  }

  async dispatch(workflow: string, ref: string, goal: string): Promise<void> {
    await this.octokit.actions.createWorkflowDispatch({ ...this.repo, workflow_id: workflow, ref, inputs: { goal } });
  }

  /** The jobs of the run's latest attempt, so a failure that a re-run has fixed is not among them. */
  jobs(run: number): Promise<CiJob[]> {
    const query = { ...this.repo, run_id: run, per_page: PAGE };
    return this.octokit.paginate(this.octokit.actions.listJobsForWorkflowRun, query);
  }

  /** A workflow's latest runs on a branch of this repository that have ended, the newest first. */
  async endedOn(branch: string, workflow: number): Promise<{ id: number; conclusion: string | null }[]> {
    const query = { ...this.repo, workflow_id: workflow, branch, status: 'completed', per_page: 30 } as const;
    const { data } = await this.octokit.actions.listWorkflowRuns(query);
    return data.workflow_runs.filter(({ head_repository, repository }) => head_repository?.id === repository.id);
  }

  async get(run: number): Promise<WorkflowRun> {
    return (await this.octokit.actions.getWorkflowRun({ ...this.repo, run_id: run })).data;
  }

  /** The latest runs for a commit or a branch, the newest first. */
  async latest(filter: { head_sha: string } | { branch: string }): Promise<WorkflowRun[]> {
    const query = { ...this.repo, ...filter, per_page: PAGE };
    return (await this.octokit.actions.listWorkflowRunsForRepo(query)).data.workflow_runs;
  }

  /** Needs `checks: read`. */
  async failedCheckRuns(ref: string): Promise<OutsideCheck[]> {
    const { data } = await this.octokit.checks.listForRef({ ...this.repo, ref, per_page: PAGE });
    return data.check_runs
      .filter(
        ({ app, conclusion }) => app?.slug !== 'github-actions' && /^(?:failure|timed_out)$/.test(`${conclusion}`),
      )
      .map(({ name, output }) => ({ name, text: [output.title, output.summary, output.text].join('\n') }));
  }

  async failedStatuses(ref: string): Promise<OutsideCheck[]> {
    const { data } = await this.octokit.repos.getCombinedStatusForRef({ ...this.repo, ref, per_page: PAGE });
    return data.statuses
      .filter(({ context, state }) => context !== 'goal/proof' && (state === 'failure' || state === 'error'))
      .map(({ context, description }) => ({ name: context, text: description ?? '' }));
  }

  workflows(): Promise<{ path: string; state: string }[]> {
    return this.octokit.paginate(this.octokit.actions.listRepoWorkflows, { ...this.repo, per_page: PAGE });
  }

  /** `undefined` if the log has expired or was deleted. */
  async log(job: number): Promise<ReadableStream<Uint8Array> | undefined> {
    const query = { ...this.repo, job_id: job, request: { parseSuccessResponseBody: false } };
    const response = await ignoreStatuses([404, 410], this.octokit.actions.downloadJobLogsForWorkflowRun(query));
    return response?.data as ReadableStream<Uint8Array> | undefined;
  }
}
