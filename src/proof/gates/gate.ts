import type { GateResult, Proof } from '../../goal/state/proof/evidence.ts';
import type { Candidate } from '../candidate.ts';

/** What a gate found, with any evidence that the proof should keep beside it. */
export interface Finding extends Omit<GateResult, 'gate' | 'title'> {
  evidence?: Partial<Pick<Proof, 'fixed' | 'granted' | 'witnesses' | 'mutation' | 'comparisons' | 'verdict'>>;
  /** An earlier gate's finding, as it stands in the light of this one. */
  revises?: GateResult;
}

/** One condition that a commit must meet. */
export interface Gate {
  /** The code in `--json` and in the stored goal. */
  id: string;
  /** Its name in reports. */
  title: string;
  /** It costs money, so it is left out of `check` and `prove`, and of a proof that goes back to the worker anyway. */
  needsModel: boolean;
  /** Without it, the gate is part of every proof. */
  appliesTo?: (candidate: Candidate) => boolean;
  /** `proof` holds what the earlier gates found. */
  run(candidate: Candidate, proof: Proof): Promise<Finding>;
}
