import { FORK_PATCH_FILE } from '../../goal/state/fork.ts';
import type { Goal } from '../../goal/state/goal.ts';
import { describeLeftOut, LEFT_OUT_FILE, patchOf } from '../../goal/state/left-out.ts';
import { fenced, inline } from '../../lib/markdown/escape.ts';
import { type Block, list, titled } from '../../lib/markdown/layout.ts';
import type { Site } from './site.ts';

const LONGEST_SHOWN = 12_000;

/** What the worker did that is in no commit, and how a person can apply it. `pull` links to a post that has the patch. */
export function leftOutWork({ leftOut = [], id }: Goal, site: Site, pull?: string): Block {
  const patch = pull ? '' : patchOf(leftOut);
  return titled(
    '⚠️ Not in the commits, and left to you',
    list(describeLeftOut(leftOut).map((sentence) => inline(sentence, 2500))),
    pull && patchOf(leftOut) && `${pull} has the patch.`,
    ...patchBlocks(patch, `origin ${site.stateRefs}${id}`, LEFT_OUT_FILE),
  );
}

/** The work on a fork's pull request. Its author's `origin` is the fork, so the command names this repository. */
export function forkPatch({ fork, id, status }: Goal, site: Site): Block {
  return (
    fork?.work &&
    titled(
      `${status === 'complete' ? 'The patch' : 'The unfinished work, as a patch'} for ${fork.commit}`,
      ...patchBlocks(fork.work.text, `${site.url} ${site.stateRefs}${id}`, FORK_PATCH_FILE),
    )
  );
}

function patchBlocks(patch: string, source: string, file: string): Block[] {
  if (patch === '') return [];
  const shown = fenced(patch, LONGEST_SHOWN, 'diff');
  // Decoding, escaping or cutting may have changed the text, which would then not apply as it stands.
  const isExact = shown.includes(patch) && !patch.includes('\uFFFD');
  return [
    shown,
    isExact ? 'Apply that patch, or run this:' : 'That is only a view of the patch. To apply it, run this:',
    fenced(`git fetch ${source} && git show FETCH_HEAD:${file} | git apply`, 400),
  ];
}
