import type { GoalChange, RunEvent } from '../../goal/state/run-events.ts';
import { logText } from '../../lib/markdown/escape.ts';
import { clipMiddle } from '../../lib/text/clip.ts';
import type { Secrets } from '../../lib/text/secrets.ts';
import { runEventText } from '../../report/terminal/log.ts';
import type { Job } from './job.ts';

/** The transcript keeps a tool's whole result. */
const LONGEST_RESULT = 2000;

/** The job's log. Each tool call is a group, which opens when the call is made and holds its result. */
export class JobLog {
  readonly #job: Job;
  #isInGroup = false;

  constructor(job: Job) {
    this.#job = job;
  }

  write(whole: Exclude<RunEvent, GoalChange>, secrets: Secrets): void {
    if (whole.type === 'diff' || (whole.type === 'agent' && whole.event.type === 'usage')) return;
    const event = secrets.masked(whole);
    const action = event.type === 'agent' ? event.event : undefined;
    if (action?.type === 'result') this.#job.info(logText(clipMiddle(action.text, LONGEST_RESULT)));
    this.endGroup();
    const text = logText(runEventText(event));
    if (event.type === 'warning') this.#job.warning(text);
    else if (action?.type === 'call') {
      this.#job.startGroup(text.trim());
      this.#isInGroup = true;
    } else if (text !== '') this.#job.info(text);
  }

  fail(message: string, secrets: Secrets): void {
    this.endGroup();
    this.#job.fail(logText(secrets.mask(message)));
  }

  endGroup(): void {
    if (this.#isInGroup) this.#job.endGroup();
    this.#isInGroup = false;
  }
}
