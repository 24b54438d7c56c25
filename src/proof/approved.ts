import { approvedPaths } from '../goal/state/proof/approval.ts';
import type { GateResult } from '../goal/state/proof/evidence.ts';
import type { Candidate } from './candidate.ts';

/** The files that a writer approved, and the tree that holds them with whatever the base has changed since. */
export interface ApprovedFiles {
  tree: string;
  paths: readonly string[];
}

export function approvedFiles(candidate: Candidate): Promise<ApprovedFiles | undefined> {
  return candidate.once('approved files', async () => {
    const { repository, baseline } = candidate;
    const { approval } = candidate.change;
    if (!approval || !(await repository.has(approval.commit))) return undefined;
    const { tree, conflicts } = await repository.merge(approval.commit, baseline.commit);
    return { tree, paths: approvedPaths(approval).filter((path) => !conflicts.includes(path)) };
  });
}

/** A gate's finding in the light of the approval. What was approved is still shown as an exception, and is not asked again. */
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
  const { approved } = (await candidate.originals()).restore;
  return approved.some(({ path }) => earlier.paths?.includes(path)) ? { ...earlier, ...standing } : finding;
}

async function isUnchanged(
  { repository, commit }: Candidate,
  files: ApprovedFiles,
  earlier: GateResult,
  finding: GateResult,
): Promise<boolean> {
  // The note names each failure, and a failure from before the work is about no file.
  if (finding.gate === 'checks') return finding.note === earlier.note;
  const changed = (await repository.changes(files.tree, commit)).map(({ path }) => path);
  if (changed.length === 0) return true;
  const isSame = (path: string): boolean => files.paths.includes(path) && !changed.includes(path);
  return finding.note === earlier.note && finding.paths !== undefined && finding.paths.every(isSame);
}
