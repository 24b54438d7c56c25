import { approvedPaths } from '../../goal/state/proof/approval.ts';
import { Candidate } from '../candidate.ts';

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
