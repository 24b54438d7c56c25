import {
  type Baseline,
  type Check,
  type CheckResult,
  checkLabel,
  failedNames,
  isPassing,
  type Plan,
  resultFor,
} from '../goal/evidence.ts';
import type { Change, Edit, Repository } from '../workspace/repository.ts';
import type { Room } from '../workspace/room.ts';
import { runChecks } from './checks.ts';
import { failsAsBefore, withoutFailuresOf } from './known-failures.ts';
import { findOriginals, type Originals } from './originals.ts';
import { type Lab, rewrittenIn, runSetup, type Trial, tryTree } from './trial.ts';
import type { VerifierInput } from './verifier/verify.ts';

export interface CandidateOptions {
  lab: Lab;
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
  readonly lab: Lab;
  readonly repository: Repository;
  readonly plan: Plan;
  readonly commit: string;
  readonly baseline: Baseline;
  /** The checks that fail only in tests that they name, and that failed at the baseline too. */
  readonly known: readonly CheckResult[];
  #checkout: Promise<{ room: Room; setupFailure?: string }> | undefined;
  #room: Room | undefined;
  #cleanRoom: Promise<Trial> | undefined;
  #cleanResults: readonly CheckResult[] = [];
  #originals: Promise<Originals> | undefined;
  readonly #trials = new Map<string, Promise<Trial>>();

  constructor(options: CandidateOptions) {
    const { lab, plan, commit, baseline, measured = [], toleratesFailures } = options;
    this.options = options;
    this.lab = lab;
    this.repository = lab.repository;
    this.plan = plan;
    this.commit = commit;
    this.known = measured.filter(
      (result) => toleratesFailures && failedNames(result).length > 0 && failsAsBefore(baseline, result),
    );
    this.baseline = { ...baseline, checks: this.withoutKnown(baseline.checks) };
  }

  /** The files that differ from the baseline. */
  changes(): Promise<Change[]> {
    return this.repository.changes(this.baseline.commit, this.commit);
  }

  /** A fresh checkout of the commit that has had its `setup`. It lives as long as the candidate. */
  checkout(): Promise<{ room: Room; setupFailure?: string }> {
    this.#checkout ??= this.lab.workspace.openRoom(this.commit, this.lab.branch).then(async (room) => {
      this.#room = room;
      return { room, setupFailure: await runSetup(room, this.lab) };
    });
    return this.#checkout;
  }

  /** The checks in that checkout. One that is tolerated as a whole is not run again. */
  cleanRoom(): Promise<Trial> {
    this.#cleanRoom ??= this.checkout().then(async ({ room, setupFailure }) => {
      if (setupFailure) return { setupFailure, checks: [], rewritten: [] };
      const { measured, baseline } = this.options;
      const checks = measured?.filter((result) => isPassing(result) || this.known.includes(result)) ?? this.plan.checks;
      this.#cleanResults = await runChecks(room, checks, baseline.checks, this.lab.limits);
      const rewritten = await rewrittenIn(room, this.lab, this.commit);
      return {
        checks: this.withoutKnown(this.latestResults().filter((result) => resultFor(this.#cleanResults, result))),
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
  async trial(edits: readonly Edit[], checks: readonly Check[], base = this.commit): Promise<Trial> {
    if (checks.length === 0 || (edits.length === 0 && base === this.commit)) return this.cleanRoom();
    const tree = await this.repository.edit(base, edits);
    const key = JSON.stringify([tree, checks.map(checkLabel)]);
    const running = this.#trials.get(key) ?? tryTree(this.lab, tree, base, checks, this.options.baseline.checks);
    this.#trials.set(key, running);
    const trial = await running;
    return { ...trial, checks: this.withoutKnown(trial.checks) };
  }

  withoutKnown(results: readonly CheckResult[]): CheckResult[] {
    return results.map((result) => withoutFailuresOf(resultFor(this.known, result), result));
  }

  /** Ends a sentence that says that checks pass, so that it stays true. */
  get proviso(): string {
    return this.known.length > 0 ? ', known failures aside' : '';
  }

  async [Symbol.asyncDispose](): Promise<void> {
    if (this.#room) await this.lab.workspace.closeRoom(this.#room);
  }
}
