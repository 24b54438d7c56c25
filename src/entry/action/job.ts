import * as core from '@actions/core';
import { Context } from '@actions/github/lib/context.js';
import type { Environment } from '../../environment/variables.ts';
import type { Clock } from '../../lib/clock.ts';
import { uploadArtifact } from './artifact.ts';

/** A job of a workflow, as the action sees it. */
export interface Job {
  env: Environment;
  /** The event, the repository and the run, and where GitHub is. */
  context: Context;
  clock: Clock;
  cancelled: AbortSignal;
  input(name: string): string;
  info(text: string): void;
  warning(text: string): void;
  fail(text: string): void;
  startGroup(title: string): void;
  endGroup(): void;
  /** For the action's `post` step. */
  saveState(name: string, value: string): void;
  /** Returns the artifact's id. */
  upload(path: string): Promise<number | undefined>;
  setSecret(value: string): void;
  /** GitHub's signed statement of which job this is. */
  idToken(audience: string): Promise<string>;
  setOutput(name: string, value: string | number): void;
  writeSummary(markdown: string): Promise<void>;
}

/** The job that this process is a step of. */
export function runnerJob(clock: Clock): Job {
  const { env } = process;
  const cancellation = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => cancellation.abort());
  return {
    env,
    context: new Context(),
    clock,
    cancelled: cancellation.signal,
    input: core.getInput,
    info: core.info,
    warning: core.warning,
    fail: core.setFailed,
    startGroup: core.startGroup,
    endGroup: core.endGroup,
    saveState: core.saveState,
    upload: uploadArtifact,
    setSecret: core.setSecret,
    idToken: core.getIDToken,
    setOutput: core.setOutput,
    writeSummary: async (markdown) => {
      if (env.GITHUB_STEP_SUMMARY) await core.summary.addRaw(markdown, true).write();
    },
  };
}
