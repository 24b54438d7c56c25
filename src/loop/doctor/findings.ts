import { stopWordings } from '../../goal/state/stop-wordings.ts';
import { Halt, InputError, messageOf } from '../../lib/errors/errors.ts';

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

/** Passes each finding on as it is made, and keeps them all. */
export class Findings {
  readonly all: DoctorFinding[] = [];
  readonly #onFinding: (finding: DoctorFinding) => void;

  constructor(onFinding: (finding: DoctorFinding) => void) {
    this.#onFinding = onFinding;
  }

  get isSound(): boolean {
    return this.all.every(({ outcome }) => outcome !== 'failed');
  }

  say(outcome: DoctorFinding['outcome'], subject: string, text: string, details: Details = {}): void {
    const finding = { outcome, subject, text, ...details };
    this.all.push(finding);
    this.#onFinding(finding);
  }

  /** What `test` throws becomes a failure, so that the rest is still tried. */
  async try<Result>(subject: string, test: () => Promise<Result>): Promise<Result | undefined> {
    try {
      return await test();
    } catch (error) {
      const halt = error instanceof Halt ? error : undefined;
      const advice = halt && (halt.advice ?? stopWordings[halt.reason].next);
      const fix =
        advice?.replace(/(?:, then| and) `\/goal resume`.*/, '.') ??
        (error instanceof InputError ? 'Correct that.' : undefined);
      const failed = halt?.reason === 'setup_failed' ? 'Setup' : subject;
      this.say('failed', failed, messageOf(error), { output: halt?.output, fix });
      return undefined;
    }
  }
}
