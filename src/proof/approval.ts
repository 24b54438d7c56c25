import { type GateResult, isKnownFailures, TESTS_LEFT_TO_CI } from '../goal/state/proof/evidence.ts';
import { CONTESTED } from '../goal/state/proof/findings.ts';
import type { Candidate } from './candidate.ts';
import { originalsOf } from './originals/originals.ts';
import { type ApprovedFiles, approvedFiles } from './originals/sort-changes.ts';

/** Applies the approval to a finding. An approved finding is still shown as an exception, and is not asked again. */
export async function withApproval(candidate: Candidate, finding: GateResult): Promise<GateResult> {
  const { approval } = candidate.change;
  const earlier = approval?.findings.find(({ gate }) => gate === finding.gate);
  const files = earlier && (await approvedFiles(candidate));
  if (!approval || !earlier || !files) return finding;
  const standing = { advice: undefined, approvedBy: approval.by };
  if (finding.outcome === 'held')
    return (await isUnchanged(candidate, files, earlier, finding)) ? { ...finding, ...standing } : finding;
  if (finding.outcome === 'failed' || !earlier.paths) return finding;
  // The gate took the approved tests for the original ones.
  const { approved } = (await originalsOf(candidate)).restore;
  return approved.some(({ path }) => earlier.paths?.includes(path))
    ? { ...earlier, ...standing, evidence: finding.evidence }
    : finding;
}

async function isUnchanged(
  { repository, commit }: Candidate,
  files: ApprovedFiles,
  earlier: GateResult,
  finding: GateResult,
): Promise<boolean> {
  const isSameFinding = finding.fingerprint === earlier.fingerprint;
  // A failure from before the work is about no file, and neither is a test that is left to CI, or a contest.
  if (isKnownFailures(finding) || finding.code === TESTS_LEFT_TO_CI || finding.code === CONTESTED) return isSameFinding;
  const changed = (await repository.changes(files.tree, commit)).map(({ path }) => path);
  if (changed.length === 0) return true;
  const isSame = (path: string): boolean => files.paths.includes(path) && !changed.includes(path);
  return isSameFinding && finding.paths !== undefined && finding.paths.every(isSame);
}
