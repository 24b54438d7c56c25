import type { GoalChange, RunEvent } from '../goal/run-events.ts';
import { logText } from '../report/escape.ts';
import { runEventText } from '../report/terminal/log.ts';
import type { Secrets } from '../text/secrets.ts';
import type { Job } from './job.ts';

export function writeLog(job: Job, event: Exclude<RunEvent, GoalChange>, secrets: Secrets): void {
  const text = logText(runEventText(secrets.masked(event)));
  if (event.type === 'warning') job.warning(text);
  else if (text !== '') job.info(text);
}

export function failJob(job: Job, message: string, secrets: Secrets): void {
  job.fail(logText(secrets.mask(message)));
}
