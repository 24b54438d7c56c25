import { clip } from '../../../lib/text/clip.ts';
import { gitHubMessage } from '../api/client.ts';
import type { HostContext } from '../context.ts';
import type { Trigger } from '../inbound/trigger.ts';

type MergeGroup = Extract<Trigger, { kind: 'queue' }>['group'];

/** An entry's branch names its pull request and the commit that it is stacked on, under every merge method. */
const ENTRY = /\/pr-(\d+)-([\da-f]+)$/;

/** Sets `goal/proof` on a merge group. A queue waits for a missing status, so any doubt is reported as a failure. */
export async function markMergeGroup(context: HostContext, group: MergeGroup): Promise<void> {
  const fault = await findFault(context, group).catch(
    (error: unknown) => `The queue could not be read: ${gitHubMessage(error)}`,
  );
  const text = fault ?? 'It has succeeded on each queued pull request';
  await context.github.pulls.setProofStatus(
    group.head_sha,
    fault ? 'failure' : 'success',
    clip(text, 140),
    context.site.runUrl,
  );
  context.emit({ type: 'step', text: `goal/proof of the merge group: ${text}.` });
}

/** The event names only the last pull request, and a job's token may not read the queue, so its branches are followed. */
async function findFault({ github }: HostContext, { head_ref, base_ref }: MergeGroup): Promise<string | undefined> {
  const base = base_ref.replace(/^refs\/heads\//, '');
  const entries = await github.branchesByCommit(`gh-readonly-queue/${base}/`);
  for (let entry = head_ref; ; ) {
    const [, number, parent] = ENTRY.exec(entry) ?? [];
    if (!number || !parent) return "The queue's branch names no pull request";
    const { head } = await github.pulls.get(Number(number));
    const state = await github.pulls.proofStatus(head);
    if (state !== 'success')
      return `#${number} is not proven: its status on ${head.slice(0, 7)} is ${state ?? 'missing'}`;
    const ahead = entries.get(parent);
    entries.delete(parent);
    if (!ahead)
      return (await github.isOnBranch(parent, base)) ? undefined : `What is ahead of #${number} has left the queue`;
    entry = ahead;
  }
}
