import { type Check, checkLabel } from '../contract/check.ts';
import type { Change, Edit, Repository } from '../git/repository.ts';
import { type Baseline, type CheckResult, failedNames, isPassing, type Plan, resultFor } from '../goal/evidence.ts';
import type { SandboxedCheckout } from '../sandbox/checkout.ts';
import { type CheckRun, type CheckRunner, rewrittenIn, runOnTree } from './checks/check-runner.ts';
import { failsAsBefore, withoutFailuresOf } from './checks/known-failures.ts';
import { runChecks } from './checks/run.ts';
import { runSetup } from './checks/setup.ts';
import { findOriginals, type Originals } from './originals/originals.ts';
import type { VerifierInput } from './verifier/verify.ts';

export interface CandidateOptions {
  checkRunner: CheckRunner;
  plan: Plan;
  baseline: Baseline;
  commit: string;
  /** The checks as they ran in the worker's checkout. Without them, the clean room's run is the only one. */
  measured?: readonly CheckResult[];
  /** Checks that fail in `measured` wait for a person, and do not end the proof. */
  toleratesFailures?: boolean;
  /** People's own commits may touch protected paths. */
  trustsPeople?: boolean;
  /** `require: proof`. */
  requiresWitness?: boolean;
  verifier?: VerifierInput;
}

/**
 * A commit that is being proven. Gates ask it for what they need, and each run is made once however many ask.
 * Tolerated failures are taken out of every result, so that the other tests of the same check still bind.
 */
export class Candidate implements AsyncDisposable {
  readonly options: CandidateOptions;
  readonly checkRunner: CheckRunner;
  readonly repository: Repository;
  readonly plan: Plan;
  readonly commit: string;
  readonly baseline: Baseline;
  /** The checks that fail only in tests that they name, and that failed at the baseline too. */
  readonly known: readonly CheckResult[];
  #checkout: Promise<{ checkout: SandboxedCheckout; setupFailure?: string }> | undefined;
  #opened: SandboxedCheckout | undefined;
  #cleanRoom: Promise<CheckRun> | undefined;
  #cleanResults: readonly CheckResult[] = [];
  #originals: Promise<Originals> | undefined;
  readonly #runs = new Map<string, Promise<CheckRun>>();

  constructor(options: CandidateOptions) {
    const { checkRunner, plan, commit, baseline, measured = [], toleratesFailures } = options;
    this.options = options;
    this.checkRunner = checkRunner;
    this.repository = checkRunner.repository;
    this.plan = plan;
    this.commit = commit;
    this.known = measured.filter(
      (result) =>
        toleratesFailures && !result.advisory && failedNames(result).length > 0 && failsAsBefore(baseline, result),
    );
    this.baseline = { ...baseline, checks: this.withoutKnown(baseline.checks) };
  }

  /** The files that differ from the baseline. */
  changes(): Promise<Change[]> {
    return this.repository.changes(this.baseline.commit, this.commit);
  }

  /** A fresh checkout of the commit that has had its `setup`. It lives as long as the candidate. */
  checkout(): Promise<{ checkout: SandboxedCheckout; setupFailure?: string }> {
    this.#checkout ??= this.checkRunner.workspace
      .openCheckout(this.commit, this.checkRunner.branch)
      .then(async (checkout) => {
        this.#opened = checkout;
        return { checkout, setupFailure: (await runSetup(checkout, this.checkRunner)).failure?.output };
      });
    return this.#checkout;
  }

  /** The checks in that checkout. One that is tolerated as a whole is not run again. */
  cleanRoom(): Promise<CheckRun> {
    this.#cleanRoom ??= this.checkout().then(async ({ checkout, setupFailure }) => {
      if (setupFailure) return { setupFailure, checks: [], rewritten: [] };
      const { measured, baseline } = this.options;
      const checks = measured?.filter((result) => isPassing(result) || this.known.includes(result)) ?? this.plan.checks;
      this.#cleanResults = await runChecks(checkout, checks, baseline.checks, this.checkRunner.limits);
      const rewritten = await rewrittenIn(checkout, this.checkRunner, this.commit);
      return {
        checks: this.withoutKnown(
          this.latestResults().filter((result) => !result.advisory && resultFor(this.#cleanResults, result)),
        ),
        rewritten,
      };
    });
    return this.#cleanRoom;
  }

  /** Each check as it last ran on the commit itself, with nothing taken out. */
  latestResults(): CheckResult[] {
    return (this.options.measured ?? this.#cleanResults).map((result) => {
      const rerun = resultFor(this.#cleanResults, result) ?? result;
      return { ...rerun, flaky: rerun.flaky ?? result.flaky };
    });
  }

  /** The tests and configuration of the baseline that the commit changes, and the checks that they can judge. */
  originals(): Promise<Originals> {
    this.#originals ??= this.cleanRoom().then(({ checks }) => findOriginals(this, checks));
    return this.#originals;
  }

  /** `setup` and the checks in a fresh checkout of `base` with some files replaced. */
  async runWith(edits: readonly Edit[], checks: readonly Check[], base = this.commit): Promise<CheckRun> {
    if (checks.length === 0 || (edits.length === 0 && base === this.commit)) return this.cleanRoom();
    const tree = await this.repository.edit(base, edits);
    const key = JSON.stringify([tree, checks.map(checkLabel)]);
    const running =
      this.#runs.get(key) ?? runOnTree(this.checkRunner, tree, base, checks, this.options.baseline.checks);
    this.#runs.set(key, running);
    const run = await running;
    return { ...run, checks: this.withoutKnown(run.checks) };
  }

  withoutKnown(results: readonly CheckResult[]): CheckResult[] {
    return results.map((result) => withoutFailuresOf(resultFor(this.known, result), result));
  }

  /** Ends a sentence that says that checks pass, so that it stays true. */
  get proviso(): string {
    return this.known.length > 0 ? ', known failures aside' : '';
  }

  async [Symbol.asyncDispose](): Promise<void> {
    if (this.#opened) await this.checkRunner.workspace.closeCheckout(this.#opened);
  }
}
