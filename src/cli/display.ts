import type { Goal } from '../goal/goal.ts';
import { isTransition, type Progress } from '../goal/progress.ts';
import { progressText } from '../report/log.ts';
import { summaryOf } from '../report/summary.ts';
import { forTerminal, goalReport, livePanel } from '../report/terminal.ts';
import type { Secrets } from '../workspace/secrets.ts';
import type { Flags } from './project.ts';

const FRAME_MS = 100;

export interface Display {
  show(progress: Progress): void;
  conclude(goal: Goal): void;
  close(): void;
}

export async function openDisplay({ json }: Flags, secrets: Secrets): Promise<Display> {
  if (json) return jsonDisplay(secrets);
  return process.stdout.isTTY && process.env.TERM !== 'dumb' ? liveDisplay(secrets) : plainDisplay(secrets);
}

function jsonDisplay(secrets: Secrets): Display {
  const print = (event: object): void => console.log(secrets.maskedJson(event));
  return {
    show: (progress) => {
      if (progress.type !== 'goal') print(progress);
      else if (isTransition(progress)) print({ type: 'state', ...summaryOf(progress.goal) });
    },
    conclude: (goal) => {
      const draft = goal.draft && { contract: goal.contract.text, questions: goal.draft.questions };
      print({ type: 'result', ...summaryOf(goal), detail: goal.stop?.detail, output: goal.stop?.output, ...draft });
    },
    close: () => {},
  };
}

function plainDisplay(secrets: Secrets, print: (text: string) => void = console.log): Display {
  return {
    show: (progress) => {
      const text = progress.type === 'goal' ? '' : progressText(secrets.masked(progress));
      if (text !== '') print(forTerminal(progress.type === 'warning' ? `Warning: ${text}` : text));
    },
    conclude: (goal) => print(`\n${goalReport(secrets.masked(goal))}`),
    close: () => {},
  };
}

/** What is finished scrolls by, and the present stays at the bottom. */
async function liveDisplay(secrets: Secrets): Promise<Display> {
  const { default: panel } = await import('log-update');
  const history = plainDisplay(secrets, (text) => panel.persist(text));
  let [goal, activity, frame]: [Goal | undefined, string, number] = [undefined, '', 0];
  const timer = setInterval(() => panel(livePanel(goal, activity, frame++, process.stdout.columns || 80)), FRAME_MS);
  const close = (): void => {
    clearInterval(timer);
    panel.clear();
    panel.done();
  };
  return {
    show: (progress) => {
      if (progress.type === 'goal') goal = progress.goal;
      if (progress.type === 'step' || progress.type === 'tool') activity = progressText(secrets.masked(progress));
      if (progress.type !== 'tool') history.show(progress);
    },
    conclude: (last) => {
      close();
      plainDisplay(secrets).conclude(last);
    },
    close,
  };
}
