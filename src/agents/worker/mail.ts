import type { ChangeRequest, Goal } from '../../goal/state/goal.ts';
import { listRequests } from '../../goal/state/requests.ts';
import { clipMiddle } from '../../lib/text/clip.ts';
import { fitSections, type Section, SHORTEST_EXCERPT } from '../../lib/text/fit.ts';

const LONGEST_MAIL = 96_000;
const REQUESTS_HEADING = `# Requests
These are now part of the goal. Meet each, or have a sound reason not to. A question needs only its answer. When you claim complete, give each a reply, which is posted to its author. Its outcome is done (say what changed), declined (say why), answered, or noted (for praise and the like: nothing is posted). Keep the summary for the change as a whole.
If a reviewer states a rule that will hold for later work, and the repository's guides lack it, give it as that reply's rule, in one line. It is proposed for AGENTS.md: add it there only once a maintainer accepts.
`;

/** What people have said and the worker has not had yet, in a share of its window. `cut` lists the authors of shortened comments. */
export function mail(
  comments: Goal['steering'],
  requests: readonly ChangeRequest[],
  window = Infinity,
): { text: string; cut: string[] } {
  const sections: (Section & { author?: string })[] = [
    ...comments.map(({ author, text }) => ({ heading: `Comment from the maintainer ${author}:`, text, author })),
    requestsSection(requests),
  ];
  const { text, cut } = fitSections(sections, Math.min(LONGEST_MAIL, window / 2));
  return { text, cut: cut.flatMap(({ author }) => author ?? []) };
}

/** For a new context: the comments that an earlier context was given. */
export function heardSection({ steering }: Goal): Section {
  const heard = steering
    .filter(({ delivered }) => delivered)
    .map(({ author, text }) => ({ text: `${author}: ${text}` }));
  return {
    heading: "# Maintainers' comments, already heard\nThey still hold. Do not do again what they led to.",
    // The shortest excerpts of very many comments overflow, and then the middle of the list goes.
    text: (limit) => clipMiddle(fitSections(heard, limit, '\n').text, limit + heard.length * 50),
  };
}

export function requestsSection(requests: readonly ChangeRequest[]): Section {
  return {
    heading: REQUESTS_HEADING,
    text: (limit) => listRequests(requests, limit),
    least: SHORTEST_EXCERPT * requests.length,
  };
}
