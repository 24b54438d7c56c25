import * as z from 'zod';
import { gateResultSchema, type Proof } from './evidence.ts';

/** Exceptions that a writer has accepted. Each stands while its subject is unchanged since `commit`. */
export const approvalSchema = z.object({ by: z.string(), commit: z.string(), findings: z.array(gateResultSchema) });
export type Approval = z.infer<typeof approvalSchema>;

/** The goal's approval, with what its present proof adds. A proof that only relied on the approval leaves it as it was. */
export function approvalOf({ approval, proof }: { approval?: Approval; proof?: Proof }): Approval | undefined {
  const held = proof?.gates.filter(({ outcome }) => outcome === 'held') ?? [];
  if (!proof?.approvedBy || held.every(({ approvedBy }) => approvedBy)) return approval;
  const findings = held.map((finding) => {
    const earlier = approval?.findings.find(({ gate }) => gate === finding.gate)?.paths ?? [];
    return { ...finding, paths: finding.paths && [...new Set([...earlier, ...finding.paths])] };
  });
  return { by: proof.approvedBy, commit: proof.commit, findings };
}

export function approvedPaths(approval: Approval | undefined): string[] {
  return [...new Set(approval?.findings.flatMap(({ paths = [] }) => paths))];
}
