import * as core from '@actions/core';
import type { Change, Progress } from '../goal/progress.ts';
import { logText } from '../report/escape.ts';
import { progressText } from '../report/log.ts';
import type { Secrets } from '../workspace/secrets.ts';

export function writeLog(progress: Exclude<Progress, Change>, secrets: Secrets): void {
  const text = logText(progressText(secrets.masked(progress)));
  if (progress.type === 'warning') core.warning(text);
  else if (text !== '') core.info(text);
}

export function failJob(message: string, secrets: Secrets): void {
  core.setFailed(logText(secrets.mask(message)));
}
