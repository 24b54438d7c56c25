import type { Role } from '../goal/budget/limits.ts';
import type { AgentSink } from '../goal/state/run-events.ts';
import { fitSections, type Sections } from '../lib/text/fit.ts';
import type { Secrets } from '../lib/text/secrets.ts';
import type { Model } from '../model/model.ts';
import { Agent, type Ending } from './agent.ts';
import type { Screenshots } from './images.ts';
import type { Tool } from './tool.ts';

/** What a run supplies to any agent that it asks. */
export interface AskContext {
  model: Model;
  secrets: Secrets;
  images?: Screenshots;
  onEvent: AgentSink;
  signal: AbortSignal;
}

export interface AskOptions<Result> extends AskContext {
  /** Whose share of the budget pays for the calls. */
  role: Role;
  system: string;
  /** The first message, which is fitted to the model's window and to the budget. */
  sections: Sections;
  tools: readonly Tool[];
  /** The tool that gives the answer. If it throws `ToolError`, the model is told why and may try again. */
  result: Tool<Result>;
  /** The most model calls before the reminders begin. */
  mostCalls: number;
  /** How often a model that stopped without an answer is told to give one. The default is twice. */
  reminders?: number;
  /** A reply in prose ends the work too, with no reminder. */
  acceptsProse?: boolean;
}

/** What the result tool returned, or else the model's last words. */
export type Answer<Result> = { result: Result } | { text: string };

/** Asks a model for a typed answer, in a context of its own. Throws `Halt` if the budget ends or the server fails. */
export async function ask<Result>(options: AskOptions<Result>): Promise<Answer<Result>> {
  const { sections, result, role, signal, mostCalls, reminders = 2, acceptsProse = false } = options;
  const agent = new Agent({ ...options, conclusion: result, opening: (size) => fitSections(sections, size).text });
  const isFinal = ({ kind }: Ending<Result>): boolean => kind === 'concluded' || (acceptsProse && kind === 'answered');

  let ending = await agent.run(mostCalls, signal);
  for (let sent = 0; sent < reminders && !isFinal(ending); sent++)
    ending = await agent.conclude(`Call ${result.spec.name} now, and no other tool.`, role, signal);
  return ending.kind === 'concluded' ? { result: ending.conclusion } : { text: ending.text };
}
