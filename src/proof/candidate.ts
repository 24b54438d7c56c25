import type { VerifierInput } from '../agents/verifier/verify.ts';
import type { Edit, FileChange, Repository } from '../git/repository.ts';
import { type Check, checkLabel } from '../goal/contract/check.ts';
import {
  type Baseline,
  type CheckPlan,
  type CheckResult,
  type CheckRun,
  failedNames,
  isBlocking,
  isPassing,
  resultFor,
} from '../goal/state/checks.ts';
import type { KeepPictures } from '../goal/state/images/pictures.ts';
import type { Approval } from '../goal/state/proof/approval.ts';
import type { VerifierFinding } from '../goal/state/proof/findings.ts';
import type { CheckRunner } from './checks/check-runner.ts';
import { failsAsBefore, withoutFailuresOf } from './checks/known-failures.ts';
import type { Remembered } from './remembered.ts';
import type { Trial, Trials } from './trials/trials.ts';

/** What is to be proven. */
export interface Change {
  /** The last accepted commit, which may hold the worker's earlier work and so is not trusted. */
  base: string;
  head: string;
  /** What the change is meant to do. */
  intent: string;
  /** Whose work the change is. In a worker's change, people's own commits may touch protected paths. */
  trust: 'writer' | 'worker';
  /** For work on someone else's pull request: its head before the work, and the base's commit that the work stands on. */
  pull?: { adopted: string; fork: string };
  approval?: Approval;
  /** What the verifier reported in earlier proofs of this work. */
  findings?: readonly VerifierFinding[];
}

export interface ProofOptions {
  checkRunner: CheckRunner;
  /** `skipped` are the checks that CI would not run for this change. */
  plan: CheckPlan & { skipped?: Check[] };
  /** The checks' results at the base, if they are known. */
  baseline?: Baseline;
  /** Runs that the caller shares with the proof. */
  trials?: Trials;
  /** The checks as the checkpoint measured them. Without them, the clean room's run is the only one. */
  measured?: readonly CheckResult[];
  /** Whether the checks that fail wait for a person, and do not end the proof. */
  tolerates?: (baseline: Baseline, results: readonly CheckResult[]) => boolean;
  remembered?: Remembered;
  /** Other accepted commits, whose tests bind like those of the base. */
  alsoAccepted?: readonly string[];
  /** The change is one step, which need not reach the goal's relative targets. */
  isPartial?: boolean;
  /** The relative metrics that the base has met already. */
  metMetrics?: readonly string[];
  /** The tests that an earlier proof of this round found flaky. */
  flakedBefore?: readonly string[];
  /** `require: proof`. */
  requiresWitness?: boolean;
  /** The time that mutants may take. */
  mutationSeconds?: number;
  verifier?: VerifierInput;
  keepPictures?: KeepPictures;
  /** Is told of a gate that takes long. */
  onStep?: (text: string) => void;
}

/** Whether a check's result shows all that is asked of it, although the check failed. */
export type IsEnough = (result: CheckResult) => boolean;

/** The first run of the checks in a fresh checkout of a commit. */
export function cleanRoomTrial(commit: string, { checks }: CheckPlan): Trial {
  return { tree: commit, checks, cleanliness: 'fresh' };
}

/**
 * A commit that is being proven. Gates ask it for what they need, and each run is made once however many ask.
 * Tolerated failures are taken out of every result, so that the other tests of the same check still bind.
 */
export class Candidate {
  readonly change: Change;
  readonly options: ProofOptions & { baseline: Baseline };
  readonly toleratesFailures: boolean;
  readonly checkRunner: CheckRunner;
  readonly trials: Trials;
  readonly repository: Repository;
  readonly plan: CheckPlan;
  readonly commit: string;
  readonly baseline: Baseline;
  /** The checks that fail only in tests that they name, and that failed at the baseline too. */
  readonly known: readonly CheckResult[];
  readonly #answers = new Map<unknown, Promise<unknown>>();
  #cleanResults: readonly CheckResult[] = [];

  constructor(change: Change, options: ProofOptions & { baseline: Baseline; trials: Trials }) {
    const { checkRunner, trials, plan, baseline, measured = [], tolerates } = options;
    const toleratesFailures = tolerates?.(baseline, measured) ?? false;
    this.change = change;
    this.toleratesFailures = toleratesFailures;
    this.options = options;
    this.checkRunner = checkRunner;
    this.trials = trials;
    this.repository = checkRunner.repository;
    this.plan = plan;
    this.commit = change.head;
    this.known = measured.filter(
      (result) =>
        toleratesFailures && !result.advisory && failedNames(result).length > 0 && failsAsBefore(baseline, result),
    );
    this.baseline = { ...baseline, checks: this.withoutKnown(baseline.checks) };
  }

  /** Calls `find` once for each `key`, and keeps its answer. */
  once<T>(key: unknown, find: () => Promise<T>): Promise<T> {
    if (!this.#answers.has(key)) this.#answers.set(key, find());
    return this.#answers.get(key) as Promise<T>;
  }

  changes(): Promise<FileChange[]> {
    return this.repository.changes(this.baseline.commit, this.commit);
  }

  /** The checks in a fresh checkout of the commit. One that is tolerated as a whole is left out. */
  cleanRoom(): Promise<CheckRun> {
    return this.once('clean room', async () => {
      const { measured } = this.options;
      const counted =
        measured?.filter((result) => isPassing(result) || this.known.includes(result)) ?? this.plan.checks;
      const run = await this.#withSecondTry(cleanRoomTrial(this.commit, this.plan), counted);
      this.#cleanResults = run.checks;
      const checks = this.latestResults().filter((result) => !result.advisory && resultFor(run.checks, result));
      return { ...run, checks: this.withoutKnown(checks) };
    });
  }

  /** Each check as it last ran on the commit itself, with nothing taken out. */
  latestResults(): CheckResult[] {
    return (this.options.measured ?? this.#cleanResults).map((result) => {
      const rerun = resultFor(this.#cleanResults, result) ?? result;
      return { ...rerun, flaky: rerun.flaky ?? result.flaky };
    });
  }

  /** The tests of a flaky check that failed on its first try in the clean room. */
  async flakedIn(check: CheckResult): Promise<string[]> {
    const { checks } = await this.trials.run(cleanRoomTrial(this.commit, this.plan));
    return failedNames(resultFor(checks, check) ?? check);
  }

  /** Whole checks on `base` with some files replaced. A failure that `isEnough` gets no second try. */
  async runWith(
    edits: readonly Edit[],
    checks: readonly Check[],
    base = this.commit,
    isEnough?: IsEnough,
  ): Promise<CheckRun> {
    if (checks.length === 0 || (edits.length === 0 && base === this.commit)) return this.cleanRoom();
    const tree = await this.repository.edit(base, edits);
    const run = await this.#withSecondTry({ tree, checks, builds: this.buildsBefore(checks) }, checks, isEnough);
    return { ...run, checks: this.withoutKnown(run.checks) };
  }

  /** The earlier checks that may build what these need. */
  buildsBefore(checks: readonly Check[]): Check[] {
    const labels = checks.map(checkLabel);
    const last = this.plan.checks.findLastIndex((check) => labels.includes(checkLabel(check)));
    const mayBuild = (check: Check): boolean =>
      check.kind === 'build' || (!check.kind && !check.metric && !resultFor(this.baseline.checks, check)?.tests);
    return this.plan.checks
      .slice(0, Math.max(0, last))
      .filter((check) => !labels.includes(checkLabel(check)) && mayBuild(check));
  }

  withoutKnown(results: readonly CheckResult[]): CheckResult[] {
    return results.map((result) => withoutFailuresOf(resultFor(this.known, result), result));
  }

  /** The result of a run of one command that stands in for `check`, with the known failures taken out. */
  resultAs({ command }: Check, run: CheckRun): CheckResult | undefined {
    return this.withoutKnown(run.checks.map((result) => ({ ...result, command })))[0];
  }

  /** Ends a sentence that says that checks pass, so that it stays true. */
  get proviso(): string {
    return this.known.length > 0 ? ', known failures aside' : '';
  }

  /**
   * A check that passed at the baseline gets a second try. That starts afresh, in case the first left what it needs.
   */
  async #withSecondTry(trial: Trial, counted: readonly Check[], isEnough?: IsEnough): Promise<CheckRun> {
    const pick = (run: CheckRun): CheckResult[] => counted.flatMap((check) => resultFor(run.checks, check) ?? []);
    const mayBeFlaky = (result: CheckResult): boolean =>
      isBlocking(result) &&
      !isEnough?.(result) &&
      resultFor(this.options.baseline.checks, result)?.outcome === 'passed';
    const first = await this.trials.run(trial);
    if (!pick(first).some(mayBeFlaky)) return { ...first, checks: pick(first) };
    const second = await this.trials.run({ ...trial, attempt: 2 });
    const checks = pick(first).map((result): CheckResult => {
      const again = resultFor(second.checks, result);
      return mayBeFlaky(result) && again && isPassing(again) ? { ...again, flaky: true } : result;
    });
    return { ...first, checks, rewritten: [...new Set([...first.rewritten, ...second.rewritten])] };
  }
}
