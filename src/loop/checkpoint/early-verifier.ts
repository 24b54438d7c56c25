import type { Goal } from '../../goal/state/goal.ts';
import type { Proof } from '../../goal/state/proof/evidence.ts';
import { mutationGate } from '../../proof/gates/mutation/index.ts';

/** Asks the verifier about a proof. It runs no tool and gives no verdict until `afterReply` resolves. */
type Ask = (proof: Proof, afterReply: () => Promise<void>) => Promise<Proof>;

/** Lets the verifier read the change and think while the mutants run. Disposing of it drops a reply that was not used. */
export class EarlyVerifier implements AsyncDisposable {
  readonly #ask: Ask;
  readonly #isUsed = Promise.withResolvers<boolean>();
  #asked: { known: number; comments: number; verdict: Promise<Proof> } | undefined;

  constructor(ask: Ask) {
    this.#ask = ask;
  }

  start(soFar: Proof, { steering }: Goal): void {
    const verdict = this.#ask(soFar, async () => {
      if (!(await this.#isUsed.promise)) throw new Error('The reply is about a proof that has changed since.');
    });
    verdict.catch(() => {});
    this.#asked = { known: soFar.gates.length, comments: steering.length, verdict };
  }

  /** The whole proof with the verdict. There is none if a later gate or comment has something to tell the verifier. */
  async verdictOn({ gates }: Proof, { steering }: Goal): Promise<Proof | undefined> {
    if (!this.#asked) return undefined;
    const { known, comments, verdict } = this.#asked;
    const later = gates.slice(known);
    const hasNews = later.some(({ gate, detail }) => gate !== mutationGate.id || detail !== undefined);
    if (hasNews || steering.length !== comments) {
      await this[Symbol.asyncDispose]();
      return undefined;
    }
    this.#isUsed.resolve(true);
    const proof = await verdict;
    return { ...proof, gates: proof.gates.toSpliced(known, 0, ...later) };
  }

  /** The call is left to end, since one that is cut off has to be charged as if it had used all that it might. */
  async [Symbol.asyncDispose](): Promise<void> {
    this.#isUsed.resolve(false);
    await this.#asked?.verdict.catch(() => {});
  }
}
