import type { Goal } from '../../goal/state/goal.ts';
import { describeLeftOut, LEFT_OUT_FILE, patchOf } from '../../goal/state/left-out.ts';
import { fenced, inline } from '../../lib/markdown/escape.ts';
import { type Block, list, titled } from '../../lib/markdown/layout.ts';
import type { Site } from './site.ts';

const LONGEST_SHOWN = 12_000;

/** What the worker did that is in no commit, and how a person can apply it. */
export function leftOutWork({ leftOut = [], id }: Goal, site: Site): Block {
  const patch = patchOf(leftOut);
  const shown = fenced(patch, LONGEST_SHOWN);
  const command = `git fetch origin ${site.stateRefs}${id} && git show FETCH_HEAD:${LEFT_OUT_FILE} | git apply`;
  // Escaping or cutting may have changed the text, which would then not apply as it stands.
  const isExact = shown.includes(patch);
  return titled(
    '⚠️ Not in the commits, and left to you',
    list(describeLeftOut(leftOut).map((sentence) => inline(sentence, 2500))),
    patch && shown.replace('text', 'diff'),
    patch && (isExact ? 'Apply that patch, or run this:' : 'That is only a view of the patch. To apply it, run this:'),
    patch && fenced(command, 400),
  );
}
