import * as core from '@actions/core';
import type { GoalChange, RunEvent } from '../../goal/state/run-events.ts';
import { logText } from '../../lib/markdown/escape.ts';
import { clipMiddle } from '../../lib/text/clip.ts';
import type { Secrets } from '../../lib/text/secrets.ts';
import { runEventText } from '../../report/terminal/log.ts';

/** The transcript keeps a tool's whole result. */
const LONGEST_RESULT = 2000;

/** The job's log. Each tool call is a group, which opens when the call is made and holds its result. */
export class JobLog {
  readonly #secrets: Secrets;
  #isInGroup = false;

  constructor(secrets: Secrets) {
    this.#secrets = secrets;
  }

  write(whole: Exclude<RunEvent, GoalChange>): void {
    if (whole.type === 'diff') return;
    const event = this.#secrets.masked(whole);
    const action = event.type === 'agent' ? event.event : undefined;
    if (action?.type === 'result') core.info(logText(clipMiddle(action.text, LONGEST_RESULT)));
    this.endGroup();
    const text = logText(runEventText(event));
    if (event.type === 'warning') core.warning(text);
    else if (action?.type === 'call') {
      core.startGroup(text.trim());
      this.#isInGroup = true;
    } else if (text !== '') core.info(text);
  }

  fail(message: string): void {
    this.endGroup();
    core.setFailed(logText(this.#secrets.mask(message)));
  }

  endGroup(): void {
    if (this.#isInGroup) core.endGroup();
    this.#isInGroup = false;
  }
}
