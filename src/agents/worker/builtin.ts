import * as z from 'zod';
import { remaining } from '../../goal/budget/limits.ts';
import { type Claim, claimSchema, contestSchema, replySchema } from '../../goal/state/turn.ts';
import { Halt, isOverBudget } from '../../lib/errors/errors.ts';
import { clip } from '../../lib/text/clip.ts';
import type { ToolCall } from '../../model/conversation.ts';
import { Agent, type Ending, type Mailbox } from '../agent.ts';
import { defineTool } from '../tool.ts';
import { bashTool } from '../tools/bash.ts';
import { editTool, writeTool } from '../tools/edit.ts';
import { readTool } from '../tools/read.ts';
import { FolderGuides } from './conventions.ts';
import { opening, systemPrompt, TEXT_CALL_CUE, type TurnPrompt, turnOpening, WRAP_UP } from './prompts.ts';
import {
  type Assignment,
  CALL_LIMIT_NOTE,
  CALLS_PER_TURN,
  fitClaim,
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
    status: claimSchema.shape.proposal,
    summary: z.string().describe('For the maintainer: what is done, what is left, the next step'),
    changed_tests: z.string().optional().describe('Why existing tests had to change'),
    commit_message: z.string().optional(),
    title: z.string().optional().describe('Of the pull request'),
    description: z.string().optional().describe('Of the pull request: the whole change and why, in Markdown'),
    assumptions: z.array(z.string()).optional(),
    // The requests and the findings explain these two when they come, so that other goals do not pay for the words.
    replies: z.array(replySchema).optional(),
    contests: z.array(contestSchema).optional(),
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
  readonly #guides: FolderGuides;
  /** The latest turn's. A context that outlives its turn starts again from it when it is compacted. */
  #prompt: TurnPrompt = { task: '', sections: [] };
  #agent: Agent<Update> | undefined;
  #mentioned: string[] = [];

  constructor(options: WorkerOptions) {
    this.#options = options;
    this.#guides = new FolderGuides(options.surroundings.conventions.guides);
  }

  async takeTurn(assignment: Assignment): Promise<TurnResult> {
    const { goal, fresh, mailbox, signal } = assignment;
    this.#mentioned = [];
    if (fresh) this.#agent = undefined;
    this.#agent?.tell(this.#withCue(turnOpening(goal(), this.#options.model.window / 2)));
    this.#prompt = assignment.prompt;
    const agent = (this.#agent ??= this.#newAgent(assignment));
    const callsBefore = agent.calls;
    let ending: Ending<Update> | undefined;
    let halt: Halt | undefined;
    try {
      ending = await agent.run(CALLS_PER_TURN, signal, this.#withGuides(mailbox));
    } catch (error) {
      if (!(error instanceof Halt)) throw error;
      halt = error;
    }
    // Models answer a question in prose. One that cannot call tools also talks instead of working.
    if (ending?.kind === 'answered' && goal().isQuestion && !this.#options.model.needsToolsAsText)
      ending = { kind: 'concluded', conclusion: { status: 'answered', summary: ending.text } };
    const isLastTurnCutShort = ending?.kind === 'call_limit' && remaining(goal()).turns === 0;
    if ((isOverBudget(halt) && agent.calls > callsBefore) || isLastTurnCutShort) {
      ending = await agent.conclude(WRAP_UP, 'wrapUp', signal).catch((error: unknown) => {
        if (error instanceof Halt) return ending;
        throw error;
      });
    }
    return { ...toClaim(ending), mentioned: this.#mentioned, worked: agent.calls > callsBefore, halt };
  }

  #withGuides(mailbox: Mailbox): Mailbox {
    return async () => {
      const mail = await mailbox();
      const guides = this.#guides.pending(Math.min(this.#options.model.window / 4, 24_000));
      if (!guides) return mail;
      const confirm = async (): Promise<void> => {
        guides.confirm();
        await mail?.confirm();
      };
      return { text: [guides.text, mail?.text].filter(Boolean).join('\n\n'), confirm };
    };
  }

  #withCue(text: string): string {
    return this.#options.model.needsToolsAsText ? `${text}\n\n${TEXT_CALL_CUE}` : text;
  }

  #noteCall(call: ToolCall): void {
    const { checkout } = this.#options;
    const isLookup = call.name === 'read' || call.name === 'bash';
    // What an edit writes may name any path, so only the edited path counts.
    const named = isLookup ? call.arguments : (/"path"\s*:\s*"[^"]*"/.exec(call.arguments)?.[0] ?? '');
    const paths = pathsIn(named, checkout.inside.checkout);
    if (isLookup) this.#mentioned.push(...paths);
    this.#guides.notePaths(paths);
  }

  #newAgent({ goal }: Assignment): Agent<Update> {
    const { model, checkout, surroundings, commandSeconds, secrets, onEvent, moreTools = [], images } = this.#options;
    return new Agent({
      model,
      role: 'worker',
      system: systemPrompt(model),
      tools: [
        bashTool(checkout, commandSeconds),
        readTool(checkout),
        editTool(checkout),
        writeTool(checkout),
        ...moreTools,
      ],
      images,
      conclusion: updateGoal,
      opening: (limit) => {
        this.#guides.forget();
        return this.#withCue(opening(goal(), surroundings, this.#prompt, Math.min(limit, LONGEST_OPENING)));
      },
      secrets,
      onEvent: (event) => {
        if (event.type === 'call') this.#noteCall(event);
        onEvent(event);
      },
    });
  }
}

function pathsIn(json: string, root: string): string[] {
  const words = json
    .slice(0, 4000)
    .replaceAll(`${root}/`, '')
    .split(/(?:\\n|["'\\;|&<>()])+/);
  return words.flatMap((word) => [word, ...word.split(/\s+/)]).map((word) => word.replace(/^\.\//, ''));
}

function toClaim(ending: Ending<Update> | undefined): Claim & Pick<TurnResult, 'note'> {
  if (!ending) return { proposal: 'continue', summary: '' };
  if (ending.kind !== 'concluded')
    return { proposal: 'continue', summary: clip(ending.text, LONGEST_SUMMARY), note: EARLY_ENDS[ending.kind] };
  const { status, changed_tests = '', commit_message, ...rest } = ending.conclusion;
  const gaveReason = !/^\W*(?:none|no|n\/a|false)?\W*$/i.test(changed_tests) || /\P{ASCII}/u.test(changed_tests);
  const changedTests = gaveReason ? changed_tests : undefined;
  return fitClaim({ ...rest, proposal: status, changedTests, commitMessage: commit_message });
}
