import type { Goal } from '../../goal/state/goal.ts';
import { code } from '../../lib/markdown/escape.ts';
import type { Block } from '../../lib/markdown/layout.ts';
import { type Site, withCommand } from './site.ts';

/** What the workflow's own token does starts no run on `push`, and none when it marks a pull request ready. */
export function unstartedCi({ status, display, adopted, work }: Goal, site: Site): Block {
  if (status !== 'complete' || !work.pushed || display.pullRequestRefused || !display.usesDefaultToken)
    return undefined;
  const named = (cause: string): string =>
    (work.plan?.recipe.needsPerson ?? [])
      .filter((workflow) => workflow.cause === cause)
      .map(({ file }) => code(file))
      .slice(0, 10)
      .join(', ');
  const [skipsDrafts, onPush] = [adopted ? '' : named('draft'), named('push')];
  const sentences = [
    skipsDrafts &&
      `${skipsDrafts} waits until a pull request is ready, and Goalkeeper's token cannot start it. Convert this one to a draft and mark it ready again, or close and reopen it if that starts nothing.`,
    onPush &&
      `${onPush} runs only on \`push\`, and Goalkeeper's token cannot start it. Push a commit to the branch, even an empty one, and then ${withCommand('`/goal check`', site)}.`,
  ].filter(Boolean);
  return (
    sentences.length > 0 &&
    `**Some of your CI has not run.** ${sentences.join(' ')} With an App's token as \`github-token\`, it starts by itself.`
  );
}
