import { visibleComment } from '../../../../lib/text/markdown.ts';
import { markerOf } from '../../api/marker.ts';
import { rootOf } from '../../api/reviews.ts';
import type { HostContext } from '../../context.ts';
import type { Remark } from './remark.ts';

/** The post that a line comment replies to, for triage. Its words are given only if they are a writer's or our own. */
export async function postBefore(context: HostContext, remark: Remark): Promise<string | undefined> {
  const { poster, writers } = context;
  const { thread, line, review } = remark;
  if (!line || !review || rootOf(line) === line.id) return undefined;
  const before = (await poster.lineComments(thread, review)).findLast(
    (comment) => rootOf(comment) === rootOf(line) && comment.id < line.id,
  );
  if (!before) return undefined;
  const { user, body } = before;
  const words = visibleComment(body ?? '');
  if (markerOf(body) !== undefined && (await poster.isOurs(user))) return `the agent: ${words}`;
  if (await writers.includes(user)) return `${user?.id === remark.user?.id ? 'themselves' : 'a colleague'}: ${words}`;
  return user?.type === 'Bot' ? "a review bot's finding." : "an outsider's comment.";
}
