import { AGENT_VARIABLES } from '../../environment/variables.ts';
import { type Claim, claimSchema, type Reply, replySchema } from '../../goal/state/turn.ts';
import { Halt, isOverBudget } from '../../lib/errors/errors.ts';
import { clipMiddle } from '../../lib/text/clip.ts';
import { InputBound } from '../../model/proxy/input-bound.ts';
import { ModelProxy } from '../../model/proxy/proxy.ts';
import type { SandboxedCheckout } from '../../sandbox/checkout.ts';
import type { CommandResult } from '../../sandbox/shell.ts';
import type { Engine } from './engines.ts';
import { ENGINE_RULES, opening, turnOpening } from './prompts.ts';
import {
  type Assignment,
  CALL_LIMIT_NOTE,
  CALLS_PER_TURN,
  fitClaim,
  LONGEST_OPENING,
  type TurnResult,
  type Worker,
  type WorkerOptions,
} from './worker.ts';

/** A marker counts only at the end of a line: one that is quoted in a sentence proposes nothing. */
const MARKER = /<promise>\s*(COMPLETE|ANSWERED|BLOCKED)\s*<\/promise>[ \t\r*]*$/gim;

/** A tag counts only at the start of a line, since a summary may well speak of an HTML title. */
const TAGGED =
  /^<(commit|title|description|assumption|reply|rule|contest)( [^<>\n]{0,200})?>([\s\S]{0,20000}?)<\/\1>/gm;

/** A repository's own settings may give the engine an HTTP proxy, which must not stand between it and ours. */
const BYPASS_HTTP_PROXY = '[ -n "$no_proxy" ] || export no_proxy=127.0.0.1,localhost NO_PROXY=127.0.0.1,localhost';

const LONGEST_OUTPUT = 40_000;

/** Why a turn was ended from outside, where the goal itself goes on. */
class TurnOver extends Error {}

/** An agent's own program as the worker, run in the sandbox and metered by the proxy. */
export class OutsideWorker implements Worker {
  readonly #engine: Engine;
  readonly #options: WorkerOptions;
  readonly #bound = new InputBound();
  #hasSession = false;

  private constructor(engine: Engine, options: WorkerOptions) {
    this.#engine = engine;
    this.#options = options;
  }

  static async open(engine: Engine, options: WorkerOptions): Promise<OutsideWorker> {
    await checkInstalled(engine, options.checkout);
    return new OutsideWorker(engine, options);
  }

  async takeTurn({ goal, fresh, prompt: turnPrompt, mailbox, signal }: Assignment): Promise<TurnResult> {
    const { model, surroundings, secrets } = this.#options;
    const resume = this.#hasSession && !fresh;
    const briefing = resume
      ? turnOpening(goal(), model.window / 2)
      : `${ENGINE_RULES}\n\n${opening(goal(), surroundings, turnPrompt, LONGEST_OPENING)}`;
    const mail = await mailbox();
    const prompt = secrets.mask([briefing, mail?.text].filter(Boolean).join('\n\n'));
    const { ending, answered } = await this.#run(prompt, resume, signal);

    const isKnownEngine = this.#engine.install !== undefined;
    const result: TurnResult = {
      proposal: 'continue',
      summary: '',
      mentioned: [],
      worked: answered > 0 || !isKnownEngine,
    };
    if (result.worked) await mail?.confirm();
    this.#hasSession = isKnownEngine && !(ending instanceof Error) && ending.exitCode === 0;
    // An engine's context cannot be compacted from outside, and an empty one may still fit the budget.
    if ((answered > 0 || resume) && isOverBudget(ending))
      return { ...result, note: 'The context outgrew the budget, so the next turn starts an empty one.' };
    if (ending instanceof Halt) return { ...result, halt: ending };
    if (ending instanceof TurnOver) return { ...result, note: ending.message, isUnmetered: answered === 0 };

    const { exitCode, output } = ending;
    const call = { id: '', name: this.#engine.name };
    this.#options.onEvent({ type: 'call', ...call, arguments: 'its output' });
    this.#options.onEvent({ type: 'result', ...call, text: clipMiddle(output, LONGEST_OUTPUT), isError: false });
    if (exitCode === 127 || (isKnownEngine && answered === 0)) {
      const reason = exitCode === 127 ? 'engine_not_installed' : 'engine_failed';
      const detail = `The engine \`${this.#engine.name}\` did not start its work.`;
      return { ...result, halt: new Halt(reason, detail, clipMiddle(output, 3000)) };
    }
    const note =
      exitCode === 0 ? undefined : `The engine failed (exit code ${exitCode ?? 'none'}). Its work so far is kept.`;
    return { ...result, ...proposalIn(this.#engine.finalWords(output)), note, isUnmetered: answered === 0 };
  }

  async #run(
    input: string,
    resume: boolean,
    signal: AbortSignal,
  ): Promise<{ ending: CommandResult | Halt | TurnOver; answered: number }> {
    const { model, checkout, secrets, commandSeconds, onEvent } = this.#options;
    const restoreFile = await saveFile(checkout, this.#engine.rewrites);
    const stop = new AbortController();
    const hung = new TurnOver(
      `The engine was stopped after ${commandSeconds / 60} minutes without a model call. Its work so far is kept.`,
    );
    const silence = setTimeout(() => stop.abort(hung), commandSeconds * 1000);
    let calls = 0;
    const mayCall = (): boolean => {
      silence.refresh();
      if (++calls > CALLS_PER_TURN) stop.abort(new TurnOver(CALL_LIMIT_NOTE));
      else onEvent({ type: 'call', id: '', name: this.#engine.name, arguments: `model call ${calls}` });
      return !stop.signal.aborted;
    };
    const proxy = new ModelProxy({ model, secrets, bound: this.#bound, mayCall, onHalt: (cause) => stop.abort(cause) });
    let ending: CommandResult | Halt | TurnOver;
    try {
      const launch = { origin: await proxy.open(), key: proxy.key, model: model.name, resume };
      using _forwarded = await checkout.network.forward(Number(new URL(launch.origin).port));
      const command = this.#engine.command(launch);
      checkout.network.allowRegistriesOf(command);
      ending = await checkout.run(`${BYPASS_HTTP_PROXY}\n${command}`, {
        input,
        env: { ...AGENT_VARIABLES, ...this.#engine.env(launch) },
        // The proxy is on loopback, which a command with no network cannot reach.
        network: true,
        seconds: Infinity,
        signal: AbortSignal.any([signal, stop.signal]),
      });
    } catch (error) {
      if (signal.aborted || !(error instanceof Halt || error instanceof TurnOver)) throw error;
      ending = error;
    } finally {
      clearTimeout(silence);
      await proxy.close();
      await restoreFile?.();
    }
    return { ending, answered: proxy.answered };
  }
}

async function saveFile(
  checkout: SandboxedCheckout,
  path: string | undefined,
): Promise<(() => Promise<void>) | undefined> {
  if (!path) return undefined;
  const bytes = await checkout.readFile(path).catch(() => undefined);
  return bytes && (() => checkout.writeFile(path, bytes).catch(() => {}));
}

export async function checkInstalled({ install }: Engine, checkout: SandboxedCheckout): Promise<void> {
  if (install && !(await checkout.isInstalled(install.program)))
    throw new Halt(
      'engine_not_installed',
      `\`${install.program}\` is not on the PATH. This step installs it: \`npm install -g ${install.package}\``,
    );
}

interface Tag {
  text: string;
  attribute: (name: string) => string;
}

function tagsIn(words: string, wanted: string): Tag[] {
  return [...words.matchAll(TAGGED)]
    .filter(([, name]) => name === wanted)
    .map(([, , attributes = '', text = '']) => ({
      text,
      attribute: (name) => new RegExp(` ${name}=["']([^"']*)`).exec(attributes)?.[1] ?? '',
    }));
}

function repliesIn(words: string): Reply[] {
  const rules = tagsIn(words, 'rule');
  return tagsIn(words, 'reply').map(({ text, attribute }) => ({
    request: attribute('request'),
    // An engine cannot be asked again, and this outcome posts its words and leaves the thread open.
    outcome: replySchema.shape.outcome.catch('answered').parse(attribute('outcome').toLowerCase()),
    text,
    rule: rules.findLast((rule) => rule.attribute('request') === attribute('request'))?.text,
  }));
}

export function proposalIn(words: string): Claim {
  const tagged = (name: string): string | undefined => tagsIn(words, name).at(-1)?.text;
  const marker = [...words.matchAll(MARKER)].at(-1)?.[1]?.toLowerCase();
  const assumptions = tagsIn(words, 'assumption').map(({ text }) => text);
  return fitClaim({
    proposal: claimSchema.shape.proposal.parse(marker ?? 'continue'),
    summary: words.replace(MARKER, '').replace(TAGGED, ''),
    changedTests: /^CHANGED_TESTS: *(.+)/m.exec(words)?.[1],
    commitMessage: tagged('commit'),
    title: tagged('title'),
    description: tagged('description'),
    assumptions: assumptions.length > 0 ? assumptions : undefined,
    replies: repliesIn(words),
    contests: tagsIn(words, 'contest').map(({ text, attribute }) => ({ finding: attribute('finding'), reason: text })),
  });
}
