import * as z from 'zod';
import { Agent, type Ending } from '../agent/agent.ts';
import { defineTool } from '../agent/tool.ts';
import { bashTool } from '../agent/tools/bash.ts';
import { editTool } from '../agent/tools/edit.ts';
import { readTool } from '../agent/tools/read.ts';
import { writeTool } from '../agent/tools/write.ts';
import { remaining } from '../budget/limits.ts';
import { Halt, isOverBudget } from '../errors/errors.ts';
import type { ToolCall } from '../model/conversation.ts';
import { clip } from '../text/clip.ts';
import { CUE, opening, SYSTEM, turnOpening, WRAP_UP } from './prompts.ts';
import {
  type Assignment,
  CALL_LIMIT_NOTE,
  CALLS_PER_TURN,
  LONGEST_OPENING,
  LONGEST_SUMMARY,
  type TurnResult,
  type Worker,
  type WorkerOptions,
} from './worker.ts';

const updateGoal = defineTool(
  'update_goal',
  'End the turn.',
  z.object({
    status: z.enum(['complete', 'blocked', 'continue']),
    summary: z.string().describe('For the maintainer: what is done, what is left, the next step'),
    changed_tests: z.string().optional().describe('Why existing tests had to change'),
  }),
  (update) => update,
);
type Update = Awaited<ReturnType<typeof updateGoal.run>>;

const EARLY_ENDS = {
  answered: 'The turn ended on a reply with no tool call, which changes and proposes nothing.',
  call_limit: CALL_LIMIT_NOTE,
  repeated: 'The turn ended early: the same call was made three times, to no effect.',
  malformed: 'The turn ended early: three replies in a row held no usable tool call.',
};

export class BuiltinWorker implements Worker {
  readonly #options: WorkerOptions;
  #agent: Agent<Update> | undefined;
  #mentioned: string[] = [];

  constructor(options: WorkerOptions) {
    this.#options = options;
  }

  async takeTurn(assignment: Assignment): Promise<TurnResult> {
    const { goal, fresh, mailbox, signal } = assignment;
    this.#mentioned = [];
    if (fresh) this.#agent = undefined;
    this.#agent?.tell(this.#cued(turnOpening(goal(), this.#options.model.window / 2)));
    const agent = (this.#agent ??= this.#newAgent(assignment, await assignment.recap()));
    const callsBefore = agent.calls;
    let ending: Ending<Update> | undefined;
    let halt: Halt | undefined;
    try {
      ending = await agent.run(CALLS_PER_TURN, signal, mailbox);
    } catch (error) {
      if (!(error instanceof Halt)) throw error;
      halt = error;
    }
    const isLastTurnCutShort = ending?.kind === 'call_limit' && remaining(goal()).turns === 0;
    if ((isOverBudget(halt) && agent.calls > callsBefore) || isLastTurnCutShort) {
      ending = await agent.conclude(WRAP_UP, 'wrapUp', signal).catch((error: unknown) => {
        if (error instanceof Halt) return ending;
        throw error;
      });
    }
    return { ...describe(ending), mentioned: this.#mentioned, worked: agent.calls > callsBefore, halt };
  }

  #cued(text: string): string {
    return this.#options.model.needsToolsAsText ? `${text}\n\n${CUE}` : text;
  }

  #newAgent({ goal }: Assignment, recap: string): Agent<Update> {
    const { model, checkout, surroundings, commandSeconds, secrets, onEvent, moreTools = [], images } = this.#options;
    return new Agent({
      model,
      role: 'worker',
      system: SYSTEM,
      tools: [
        bashTool(checkout, commandSeconds),
        readTool(checkout),
        editTool(checkout),
        writeTool(checkout),
        ...moreTools,
      ],
      images,
      conclusion: updateGoal,
      opening: (limit) => this.#cued(opening(goal(), surroundings, recap, Math.min(limit, LONGEST_OPENING))),
      secrets,
      onEvent: (event) => {
        if (event.type === 'call' && (event.name === 'read' || event.name === 'bash'))
          this.#mentioned.push(...pathsIn(event, checkout.inside.checkout));
        onEvent(event);
      },
    });
  }
}

function pathsIn(call: ToolCall, root: string): string[] {
  const words = call.arguments
    .slice(0, 4000)
    .replaceAll(`${root}/`, '')
    .split(/(?:\\n|["'\\;|&<>()])+/);
  return words.flatMap((word) => [word, ...word.split(/\s+/)]).map((word) => word.replace(/^\.\//, ''));
}

function describe(ending: Ending<Update> | undefined): Omit<TurnResult, 'mentioned' | 'worked'> {
  if (!ending) return { proposal: 'continue', summary: '' };
  if (ending.kind !== 'concluded')
    return { proposal: 'continue', summary: clip(ending.text, LONGEST_SUMMARY), note: EARLY_ENDS[ending.kind] };
  const { status, summary, changed_tests = '' } = ending.conclusion;
  const gaveReason = !/^\W*(?:none|no|n\/a|false)?\W*$/i.test(changed_tests) || /\P{ASCII}/u.test(changed_tests);
  return {
    proposal: status,
    summary: clip(summary, LONGEST_SUMMARY),
    changedTests: gaveReason ? clip(changed_tests, 2000) : undefined,
  };
}
