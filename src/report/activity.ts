import { type AgentName, isTransition, type RunEvent } from '../goal/state/run-events.ts';
import { gistOf } from './tool-call.ts';

const VERBS: Record<string, string> = { bash: 'ran', read: 'read', edit: 'edited', write: 'wrote' };
const AGENTS: Partial<Record<AgentName, string>> = { worker: 'The worker', verifier: 'The verifier' };

/** The latest thing that a run has done, once `event` has happened. It is plain text, and not yet masked. */
export function activityAfter(activity: string | undefined, event: RunEvent): string | undefined {
  if (event.type === 'goal')
    return isTransition(event) || event.goal.spent.turns !== event.before?.spent.turns ? undefined : activity;
  if (event.type === 'step') return event.startsTurn ? undefined : event.text;
  if (event.type !== 'agent' || event.event.type !== 'call' || event.by === 'side') return activity;
  const verb = VERBS[event.event.name];
  if (typeof verb !== 'string') return activity;
  return `${AGENTS[event.by] ?? 'A model'} ${verb} \`${gistOf(event.event.arguments).replaceAll('`', "'")}\``;
}
