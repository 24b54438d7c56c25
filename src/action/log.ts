import * as core from '@actions/core';
import type { GoalChange, RunEvent } from '../goal/run-events.ts';
import { logText } from '../report/escape.ts';
import { runEventText } from '../report/terminal/log.ts';
import type { Secrets } from '../text/secrets.ts';

export function writeLog(event: Exclude<RunEvent, GoalChange>, secrets: Secrets): void {
  const text = logText(runEventText(secrets.masked(event)));
  if (event.type === 'warning') core.warning(text);
  else if (text !== '') core.info(text);
}

export function failJob(message: string, secrets: Secrets): void {
  core.setFailed(logText(secrets.mask(message)));
}
