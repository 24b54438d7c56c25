import { fitSections, type Sections } from '../lib/text/fit.ts';
import { Agent, type AgentOptions, type Ending } from './agent.ts';
import type { Tool } from './tool.ts';

export interface AskOptions<Result> extends Omit<AgentOptions<Result>, 'opening' | 'conclusion'> {
  /** The first message, which is fitted to the model's window and to the budget. */
  sections: Sections;
  /** The tool that gives the answer. If it throws `ToolError`, the model is told why and may try again. */
  result: Tool<Result>;
  /** The most model calls before the reminders begin. */
  mostCalls: number;
  /** How often a model that stopped without an answer is told to give one. The default is twice. */
  reminders?: number;
  /** A reply in prose ends the work too, with no reminder. */
  acceptsProse?: boolean;
  /** Is given the first message as it was fitted, and again for each new context. */
  onOpening?: (text: string) => void;
  signal: AbortSignal;
}

/** What the result tool returned, or else the model's last words. */
export type Answer<Result> = { result: Result } | { text: string };

/** Asks a model for a typed answer, in a context of its own. Throws `Halt` if the budget ends or the server fails. */
export async function ask<Result>(options: AskOptions<Result>): Promise<Answer<Result>> {
  const { sections, result, role, signal, mostCalls, reminders = 2, acceptsProse = false } = options;
  const opening = (size: number): string => {
    const { text } = fitSections(sections, size);
    options.onOpening?.(text);
    return text;
  };
  const agent = new Agent({ ...options, conclusion: result, opening });
  const isFinal = ({ kind }: Ending<Result>): boolean => kind === 'concluded' || (acceptsProse && kind === 'answered');

  let ending = await agent.run(mostCalls, signal);
  for (let sent = 0; sent < reminders && !isFinal(ending); sent++)
    ending = await agent.conclude(`Call ${result.spec.name} now, and no other tool.`, role, signal);
  return ending.kind === 'concluded' ? { result: ending.conclusion } : { text: ending.text };
}
