import type { Repository } from '../../git/repository.ts';
import type { StartedWork } from '../../goal/state/work.ts';
import { clip, listSome } from '../../lib/text/clip.ts';
import { isPrd, progressExcerpt, progressPath } from '../../loop/modes/steps/file/progress-file.ts';

/** What git and the progress file show of the work so far, in a size that does not grow with the goal. */
export async function recapOf(repository: Repository, { head, baseline, plan }: StartedWork): Promise<string> {
  const changed = (await repository.changes(baseline.commit, head)).map(({ path }) => path);
  const path = plan.prd && isPrd(plan.prd) && progressPath(plan.prd);
  const notes = path && progressExcerpt((await repository.read(head, path)) ?? '');
  return [
    changed.length > 0 &&
      `Changed so far (git diff ${baseline.commit.slice(0, 12)}): ${clip(listSome(changed, 20), 1000)}`,
    notes && `# ${path}\n${notes}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}
