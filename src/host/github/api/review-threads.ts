import { clip } from '../../../lib/text/clip.ts';
import type { LineComment } from './pulls.ts';

const MOST_QUOTED_LINES = 40;

/** The first comment of the thread that a line comment belongs to. */
export function rootOf({ id, in_reply_to_id }: LineComment): number {
  return in_reply_to_id ?? id;
}

/** Line numbers go stale with every commit, so the lines themselves are quoted. A hunk ends on the commented line. */
export function describePlace({
  path,
  diff_hunk,
  line,
  original_line: end,
  original_start_line,
  side,
  subject_type,
}: LineComment): string {
  if (subject_type === 'file' || !end) return `On ${path}`;
  const start = original_start_line ?? end;
  const otherSide = side === 'LEFT' ? /^[+@\\]/ : /^[-@\\]/;
  const lines = diff_hunk
    .split(/\r?\n/)
    .filter((text) => !otherSide.test(text))
    .slice(-Math.min(MOST_QUOTED_LINES, Math.max(1, end - start + 1)))
    .map((text) => `| ${clip(text.slice(1), 300)}`);
  const state =
    side === 'LEFT' ? ' (lines that the change removed)' : line ? '' : ' (outdated: these lines have changed since)';
  return [`On ${path}:${start === end ? end : `${start}-${end}`}${state}`, ...lines].join('\n');
}
