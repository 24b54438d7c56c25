import type { ChangeRequest, Goal } from '../../goal/state/goal.ts';
import { listRequests } from '../../goal/state/requests.ts';
import { clipMiddle } from '../../lib/text/clip.ts';

const LONGEST_MAIL = 96_000;
const SHORTEST_COMMENT = 300;

type Steering = Goal['steering'];

/** What people have said and the worker has not had yet, in a share of its window. `cut` are the authors of what did not fit. */
export function mail(
  comments: Steering,
  requests: readonly ChangeRequest[],
  window = Infinity,
): { text: string; cut: string[] } {
  const limit = Math.min(LONGEST_MAIL, window / 2) / (comments.length > 0 && requests.length > 0 ? 2 : 1);
  const each = shareOf(comments, limit);
  const said = comments.map(({ author, text }) => `Comment from the maintainer ${author}:\n${clipMiddle(text, each)}`);
  return {
    text: [...said, requestsText(requests, limit)].filter(Boolean).join('\n\n'),
    cut: comments.filter(({ text }) => text.length > each).map(({ author }) => author),
  };
}

/** For a new context: the comments that an earlier one was given. */
export function heardText({ steering }: Goal, limit: number): string {
  const heard = steering.filter(({ delivered }) => delivered);
  const each = shareOf(heard, limit);
  const lines = heard.map(({ author, text }) => `${author}: ${clipMiddle(text, each)}`);
  const heading = "# Maintainers' comments, already heard\nThey still hold. Do not do again what they led to.";
  return heard.length > 0 ? `${heading}\n${clipMiddle(lines.join('\n'), limit + heard.length * 50)}` : '';
}

export function requestsText(requests: readonly ChangeRequest[], limit: number): string {
  const rule =
    'These are now part of the goal. Meet each, or have a sound reason not to. A question needs only its answer. Your summary needs a line for each, which is posted as the reply: "R1: Done. What changed.", "R2: Not done. Why not." or "R3: The answer."';
  return requests.length > 0 ? `# Requests\n${rule}\n\n${listRequests(requests, limit)}` : '';
}

/** Short comments are shown whole, and long ones share the rest. */
function shareOf(comments: Steering, limit: number): number {
  const sizes = comments.map(({ text }) => text.length).sort((a, b) => a - b);
  let space = limit;
  for (const [index, size] of sizes.entries()) {
    const each = Math.floor(space / (sizes.length - index));
    if (size > each) return Math.max(SHORTEST_COMMENT, each);
    space -= size;
  }
  return Infinity;
}
