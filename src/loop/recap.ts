import { progressExcerpt, progressPath } from '../plans/progress-file.ts';
import { clip, listSome } from '../text/clip.ts';
import type { Run } from './run.ts';

/** What git and Ralph's notes show of the work so far. Its size does not grow with the goal. */
export async function recapOf({ holding, repository }: Run): Promise<string> {
  const { head = '', baseline, plan } = holding.goal;
  const changes = baseline && baseline.commit !== head ? await repository.changes(baseline.commit, head) : [];
  const path = plan?.ledger && progressPath(plan.ledger);
  const notes = path && progressExcerpt((await repository.read(head, path)) ?? '');
  const paths = clip(
    listSome(
      changes.map((change) => change.path),
      20,
    ),
    1000,
  );
  return [
    changes.length > 0 && `Changed so far (git diff ${baseline?.commit.slice(0, 12)}): ${paths}`,
    notes && `# ${path}\n${notes}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}
