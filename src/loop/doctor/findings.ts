import type { Spend } from '../../goal/budget/limits.ts';
import type { Recipe } from '../../goal/state/recipe.ts';
import type { AgentSink, RunEvent } from '../../goal/state/run-events.ts';
import { Halt, InputError, messageOf } from '../../lib/errors/errors.ts';
import { reasons } from '../../lib/errors/reasons.ts';

/** One thing that `doctor` tried. `held` works, with a doubt or a cost. */
export interface DoctorFinding {
  outcome: 'passed' | 'held' | 'skipped' | 'failed';
  subject: string;
  text: string;
  /** A command's output, or a server's own words. */
  output?: string;
  fix?: string;
}

type Details = Pick<DoctorFinding, 'output' | 'fix'>;

interface Listener {
  onFinding: (finding: DoctorFinding) => void;
  onProgress: (event: Extract<RunEvent, { type: 'step' | 'agent' }>) => void;
}

/** Passes each finding on as it is made, and keeps them all. */
export class Findings {
  readonly all: DoctorFinding[] = [];
  /** What is being done now. */
  activity = '';
  recipe?: Recipe;
  /** Absent if no model was paid. */
  spent?: Spend & { isPriced: boolean };
  readonly #listener: Listener;

  constructor(listener: Listener) {
    this.#listener = listener;
  }

  get isSound(): boolean {
    return this.all.every(({ outcome }) => outcome !== 'failed');
  }

  say(outcome: DoctorFinding['outcome'], subject: string, text: string, details: Details = {}): void {
    const finding = { outcome, subject, text, ...details };
    this.all.push(finding);
    this.#listener.onFinding(finding);
  }

  step(text: string): void {
    this.activity = text;
    this.#listener.onProgress({ type: 'step', text });
  }

  readonly onAgentEvent: AgentSink = (event) => this.#listener.onProgress({ type: 'agent', by: 'repair', event });

  /** What `test` throws becomes a failure, so that the rest is still tried. */
  async try<Result>(subject: string, test: () => Promise<Result>): Promise<Result | undefined> {
    try {
      return await test();
    } catch (error) {
      const halt = error instanceof Halt ? error : undefined;
      const advice = halt && (halt.advice ?? reasons[halt.reason].next);
      const fix =
        advice?.replace(/(?:, then| and) `\/goal resume`.*/, '.') ??
        (error instanceof InputError ? 'Correct that.' : undefined);
      const failed = halt?.reason === 'setup_failed' ? 'Setup' : subject;
      this.say('failed', failed, messageOf(error), { output: halt?.output, fix });
      return undefined;
    }
  }
}
