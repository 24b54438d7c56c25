import { clip, clipMiddle } from '../lib/text/clip.ts';
import type { Conversation } from '../model/conversation.ts';

export const SUMMARY_REQUEST =
  'Your context is about to be cleared; the goal will be given to you again. Call no tool. Write notes to carry on from, under: Done, Learnt, Decisions (with any standing instruction from a maintainer), Next.';

/** The latest steps, newest last, in at most `limit` characters. It costs no call, so it works when nothing else fits. */
export function recentSteps({ messages }: Conversation, limit: number): string {
  const steps: string[] = [];
  let space = limit;
  for (const message of messages.toReversed()) {
    if (message.role === 'user') continue;
    const step =
      message.role === 'tool'
        ? `-> ${clipMiddle(message.text, steps.length === 0 ? Math.floor(limit / 2) : 160)}`
        : [clip(message.text, 300), ...message.calls.map((call) => `${call.name} ${clip(call.arguments, 160)}`)]
            .filter(Boolean)
            .join('\n');
    space -= step.length + 1;
    if (space < 0) break;
    steps.unshift(step);
  }
  return steps.join('\n');
}

export function compactedOpening(opening: string, notes: string, steps: string): string {
  const parts = [
    opening,
    notes && `# Your notes\n${notes}`,
    steps && `# Your latest steps (context was cleared)\n${steps}`,
  ];
  return parts.filter(Boolean).join('\n\n');
}
