import type * as z from 'zod';
import type { FinalClaim } from '../../agents/verifier/brief.ts';
import type { Pictures } from '../../goal/state/images/pictures.ts';
import type { GateResult, Proof } from '../../goal/state/proof/evidence.ts';
import type { Block } from '../../lib/markdown/layout.ts';
import type { Candidate } from '../candidate.ts';

type Outcome =
  | { outcome: 'passed' | 'skipped'; code?: string }
  | { outcome: 'failed'; code: string }
  /** `about` names what a person would accept, such as the failing tests, in any order. */
  | { outcome: 'held'; code: string; about?: readonly string[] };

/** What a gate found. `witnesses`, `verdict` and `findings` replace the proof's. */
export type Finding<Evidence = unknown> = Outcome &
  Pick<GateResult, 'note' | 'paths' | 'detail' | 'advice' | 'isKeptWithRound'> &
  Pick<Proof, 'witnesses' | 'verdict' | 'findings'> & {
    evidence?: Evidence;
    /** An earlier gate's finding, as it stands in the light of this one. */
    revises?: { gate: string; finding: Finding };
  };

/** A finding as it was stored, with the evidence read by the gate's schema. */
export type StoredFinding<Evidence> = Omit<GateResult, 'evidence'> & { evidence?: Evidence };

/** What reports show of a finding, beside its note. A `Block` is Markdown, which the gate must have escaped. */
export interface Rendering {
  /** A section that a reviewer sees before the evidence, on what behaves differently. */
  differences?: Block;
  /** The same for the terminal, as plain lines. */
  differenceLines?: string[];
  /** Each report shows these in its own way. */
  pictures?: Pictures;
  /** Items for the pull request's "What shows that it works". */
  shown?: Block[];
  /** Items for the pull request's "What was not shown", and what follows that list. */
  gaps?: Block[];
  moreGaps?: Block;
  /** A folded section for this finding. */
  section?: Block;
  /** Shown beside the list of gates. */
  results?: Block;
  /** What `May change:` let through. */
  allowed?: Block;
  /** Shown with what is left to do, if this finding stopped the work. */
  handOff?: Block;
  /** A plain sentence that every report of the goal shows. */
  caution?: string;
  /** The title of the finding's folded `detail`, in place of "What fails". */
  detailTitle?: string;
  /** A plain sentence for the terminal. */
  line?: string;
  /** For a held finding: the headline of `/goal check`, and a sentence that says why a person is asked. */
  headline?: string;
  cause?: string;
  /** The report leads with the note, so the list of gates leaves it out. */
  isInLead?: boolean;
  /** The finding's `detail` is output that the worker and the verifier have already, such as the checks'. */
  repeatsChecks?: boolean;
}

/** What the verifier is told of a finding, beside its note. */
export interface Brief {
  /** The word for the outcome, where the usual one would mislead. */
  outcome?: string;
  facts?: (string | false | undefined)[];
  /** What the verifier should make of the facts. */
  guidance?: (string | false | undefined)[];
}

/** One condition that a commit must meet, with its own evidence and its own words. */
export interface Gate<Evidence = unknown> {
  /** The gate's name in `--json` and in the stored goal. */
  id: string;
  /** The gate's name in reports. */
  title: string;
  /** The gate costs money, so `check` and `prove` leave it out, as does a proof that goes back to the worker anyway. */
  needsModel?: boolean;
  /** The shape of the evidence that the goal stores. */
  schema?: z.ZodType<Evidence>;
  /** Without this, the gate is part of every proof. */
  appliesTo?(candidate: Candidate, proof: Proof): boolean | Promise<boolean>;
  /** `proof` holds what the earlier gates found. */
  run(candidate: Candidate, proof: Proof): Promise<Finding<Evidence>>;
  render?(finding: StoredFinding<Evidence>, proof: Proof): Rendering;
  brief?(finding: StoredFinding<Evidence>, proof: Proof, claim: FinalClaim): Brief;
}
