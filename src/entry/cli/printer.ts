import type { Goal } from '../../goal/state/goal.ts';
import { isTransition, type RunEvent } from '../../goal/state/run-events.ts';
import type { Secrets } from '../../lib/text/secrets.ts';
import { modelsOf } from '../../report/models.ts';
import { summaryOf } from '../../report/summary.ts';
import { runEventText } from '../../report/terminal/log.ts';
import { goalReport, livePanel } from '../../report/terminal/reports.ts';
import { forTerminal, safe } from '../../report/terminal/text.ts';
import type { Flags } from './project.ts';

const FRAME_MS = 100;

export interface Printer {
  show(event: RunEvent): void;
  conclude(goal: Goal, transcript: string | undefined, pictures: string | undefined): void;
  close(): void;
}

export async function openPrinter({ json }: Flags, secrets: Secrets): Promise<Printer> {
  if (json) return jsonPrinter(secrets);
  return process.stdout.isTTY && process.env.TERM !== 'dumb' ? livePrinter(secrets) : plainPrinter(secrets);
}

function jsonPrinter(secrets: Secrets): Printer {
  const print = (event: object): void => console.log(secrets.maskedJson(event));
  return {
    show: (event) => {
      if (event.type === 'agent') {
        if (event.event.type === 'call') print({ ...event.event, type: 'tool', by: event.by });
      } else if (event.type === 'turn')
        print({ type: 'turn', turn: { ...event.turn, model: undefined, settled: true } });
      else if (event.type === 'step' || event.type === 'warning') print({ type: event.type, text: event.text });
      else if (event.type === 'goal' && isTransition(event)) print({ type: 'state', ...summaryOf(event.goal) });
    },
    conclude: (goal, transcript, pictures) => {
      const draft = goal.draft && { contract: goal.contract.text, questions: goal.draft.questions };
      print({
        type: 'result',
        ...summaryOf(goal),
        ...modelsOf(goal),
        transcript,
        pictures,
        detail: goal.stop?.detail,
        output: goal.stop?.output,
        ...draft,
        review: goal.review?.result?.report,
        steps: goal.steps?.list.map(({ id, objective, after, state }) => ({ id, objective, after, state })),
      });
    },
    close: () => {},
  };
}

function plainPrinter(secrets: Secrets, print: (text: string) => void = console.log): Printer {
  return {
    show: (event) => {
      const text = event.type === 'goal' ? '' : runEventText(secrets.masked(event));
      if (text === '') return;
      // A model's words and a command's output are printed as they are.
      if (event.type === 'agent' || event.type === 'turn') print(safe(text));
      else print(forTerminal(event.type === 'warning' ? `Warning: ${text}` : text));
    },
    conclude: (goal, transcript, pictures) =>
      print(`\n${goalReport(secrets.masked(goal), pictures)}${transcript ? safe(`\nTranscript: ${transcript}`) : ''}`),
    close: () => {},
  };
}

/** Prints finished events, and keeps the current activity in a panel at the bottom. */
async function livePrinter(secrets: Secrets): Promise<Printer> {
  const { default: panel } = await import('log-update');
  const history = plainPrinter(secrets, (text) => panel.persist(text));
  let goal: Goal | undefined;
  let activity = '';
  let frame = 0;
  const timer = setInterval(() => panel(livePanel(goal, activity, frame++, process.stdout.columns || 80)), FRAME_MS);
  const close = (): void => {
    clearInterval(timer);
    panel.clear();
    panel.done();
  };
  return {
    show: (event) => {
      if (event.type === 'goal') goal = event.goal;
      if (event.type === 'step' && event.startsTurn) activity = 'thinking';
      else if (event.type === 'step' || event.type === 'agent')
        activity = runEventText(secrets.masked(event)) || activity;
      if (event.type !== 'agent') history.show(event);
    },
    conclude: (...ending) => {
      close();
      plainPrinter(secrets).conclude(...ending);
    },
    close,
  };
}
