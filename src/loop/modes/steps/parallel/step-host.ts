import type { Goal } from '../../../../goal/state/goal.ts';
import { type InboxMessage, NO_ONE } from '../../../../goal/state/message.ts';
import type { Host } from '../../../host.ts';
import type { HostedRuntime } from '../../../run.ts';
import { wantsSteps } from '../progress.ts';

/** The host of a step takes its orders from the parent's stored state. It shows nothing, so it makes no API writes. */
export function stepHost({ host, store, clock }: Pick<HostedRuntime, 'host' | 'store' | 'clock'>): Host {
  const nextMessage = async (own: Goal): Promise<InboxMessage | undefined> => {
    if (!own.parent || own.status !== 'active') return undefined;
    const parent = (await store.load(own.parent.id))?.goal;
    const at = new Date(clock.now()).toISOString();
    if (!parent || !wantsSteps(parent, own.parent.key)) {
      const stopKey = `stop-${own.inbox.handled.length}`;
      return { key: stopKey, at, author: { login: NO_ONE, id: 0 }, order: { kind: 'stop', reason: 'requested' } };
    }
    const comment = parent.steering.find((entry) => !own.inbox.handled.includes(entry.key));
    if (!comment) return undefined;
    const { key, author, text } = comment;
    return { key, at, author: { login: author, id: 0 }, order: { kind: 'steer', text } };
  };
  return {
    nextMessage,
    publish: async ({ display, thread, outbox }) => ({ display, thread, posted: outbox.map(({ key }) => key) }),
    checkPermissions: async () => {},
    checkRules: async (goal) => (await host.checkRules?.({ ...goal, base: goal.parent?.base ?? goal.base })) ?? [],
    pullRequest: async () => undefined,
    readReference: host.readReference,
    newNameOf: (branch) => host.newNameOf(branch),
    hasEnded: (lease) => host.hasEnded(lease),
    isRelayDue: () => host.isRelayDue(),
    startRun: (id) => host.startRun(id),
    coAuthor: (goal) => host.coAuthor(goal),
    signer: (goal) => host.signer({ ...goal, base: goal.parent?.base ?? goal.base }),
    emit: (event) => host.emit(event),
  };
}
