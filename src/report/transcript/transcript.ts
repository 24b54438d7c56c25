import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { abridge, isBlocking } from '../../goal/state/checks.ts';
import type { Goal } from '../../goal/state/goal.ts';
import { openRequests } from '../../goal/state/requests.ts';
import type { AgentEvent, AgentName, GoalChange, RunEvent } from '../../goal/state/run-events.ts';
import type { JudgedTurn } from '../../goal/state/turn.ts';
import { maskedForShow } from '../../goal/store/masking.ts';
import { messageOf } from '../../lib/errors/errors.ts';
import { clip } from '../../lib/text/clip.ts';
import type { Secrets } from '../../lib/text/secrets.ts';
import { figure, isCostUnknown } from '../spending/figures.ts';
import { headline } from '../status.ts';
import {
  type CallEntry,
  callEntry,
  checkList,
  contractEntry,
  diffEntry,
  gateList,
  imagesEntry,
  recipeEntry,
  wordsEntry,
} from './entries.ts';
import { GrowingFile } from './file.ts';
import { html, type Markup, output, sentence } from './markup.ts';
import { ending, type OutlineEntry, outline, pageStart, sectionStart } from './page.ts';

const LONGEST_TEXT = 40_000;
/** Past this size a browser is slow to open the page, so later texts keep only their ends, and images are left out. */
const FULL_BYTES = 12 * 1024 * 1024;
const LONGEST_TEXT_WHEN_FULL = 600;

interface TranscriptOptions {
  folder: string;
  secrets: Secrets;
  onOpen?: (path: string) => void;
  warn: (text: string) => void;
}

/** One run's record as a page, which begins when the run has work to do. A fault in writing it stops nothing else. */
export class Transcript {
  readonly #options: TranscriptOptions;
  readonly #sections: OutlineEntry[] = [];
  /** The calls that wait for their results, with which they are written. */
  readonly #calls = new Map<AgentName, CallEntry>();
  #file: GrowingFile | undefined;
  #goal: Goal | undefined;
  #isBroken = false;

  constructor(options: TranscriptOptions) {
    this.#options = options;
  }

  record(event: RunEvent): void {
    try {
      if (this.#isBroken) return;
      if (event.type === 'goal') this.#follow(event);
      else if (this.#goal) this.#show(this.#options.secrets.masked(event));
    } catch (error) {
      this.#giveUp(error);
    }
  }

  /** Returns the page's path, if there is one. `failure` is what ended the run, if no stop of the goal did. */
  async close(failure?: string): Promise<string | undefined> {
    const file = this.#file;
    const goal = this.#goal;
    try {
      if (!file || !goal || this.#isBroken) return file?.path;
      this.#flushCalls();
      file.append('</section>\n');
      const first = html`${ending(this.#masked(goal), failure && this.#options.secrets.mask(failure))}${outline(this.#sections)}`;
      await file.insertFirst(first.source);
    } catch (error) {
      this.#giveUp(error);
    }
    return file?.path;
  }

  #follow({ goal, before }: GoalChange): void {
    this.#goal = goal;
    if (!this.#file) return goal.status === 'active' ? this.#open(goal) : undefined;
    if (!before) return;
    if (goal.contract.text !== before.contract.text || goal.origin !== before.origin)
      this.#showContract(goal, 'The new contract');
    const { baseline } = goal.work;
    if (baseline && !baseline.isPending && baseline !== before.work.baseline) {
      const { checks, setupFailure } = this.#options.secrets.masked({
        checks: baseline.checks.map(abridge),
        setupFailure: baseline.setupFailure,
      });
      this.#add(
        html`${recipeEntry(this.#masked(goal))}${output(setupFailure?.output, this.#limit)}${checkList(checks, this.#limit)}`,
      );
    }
    this.#showMail(goal.steering.slice(before.steering.length), goal.requests.slice(before.requests.length));
    // The result of a turn that ends the goal is still to come, and the top of the page has the ending.
    if (goal.status !== before.status && goal.journal === before.journal) {
      this.#flushCalls();
      this.#add(
        html`<h3>${goal.stop ? headline(goal) : 'Carrying on'}</h3>${goal.stop?.detail && html`<p>${sentence(this.#options.secrets.mask(goal.stop.detail))}</p>`}\n`,
      );
    }
  }

  #open(goal: Goal): void {
    const { folder, secrets, onOpen } = this.#options;
    const path = join(folder, `goal-${goal.id}-${randomBytes(4).toString('hex')}.html`);
    this.#file = new GrowingFile(path, pageStart(secrets.mask(goal.contract.title)).source);
    onOpen?.(path);
    this.#showContract(goal, 'The contract');
    const earlier = goal.journal.at(-1);
    if (earlier)
      this.#add(
        html`<p>Earlier runs took the goal as far as turn ${earlier.number}, and have transcripts of their own.</p>\n`,
      );
    this.#showMail(goal.steering, openRequests(goal));
  }

  #showContract(goal: Goal, title: string): void {
    this.#startSection(title);
    this.#add(contractEntry(this.#masked(goal)));
  }

  #showMail(steering: Goal['steering'], requests: Goal['requests']): void {
    const said = [
      ...steering.map(({ author, text }) => [author, text]),
      ...requests.map(({ label, text }) => [label, text]),
    ];
    for (const [by = '', text = ''] of said) this.#add(wordsEntry(by, this.#options.secrets.mask(text), this.#limit));
  }

  #show(event: Exclude<RunEvent, GoalChange>): void {
    if (event.type === 'agent') return this.#showAgent(event.by, event.event);
    if (!this.#file) return;
    if (event.type === 'turn') return this.#showTurn(event.turn);
    if (event.type === 'diff') return this.#add(diffEntry(event.text, this.#limit * 4));
    if (event.type === 'warning') return this.#add(html`<p class="warning">${sentence(clip(event.text, 2000))}</p>\n`);
    this.#flushCalls();
    if (event.opens) this.#startSection(event.text);
    else this.#add(html`<p class="faint">${sentence(event.text)}</p>\n`);
  }

  #showAgent(by: AgentName, event: AgentEvent): void {
    // A side question about a stopped goal is work too.
    if (!this.#file && this.#goal) this.#open(this.#goal);
    if (event.type === 'reply' && event.text.trim()) this.#add(wordsEntry(by, event.text, this.#limit));
    if (event.type !== 'call' && event.type !== 'result') return;
    const call = this.#calls.get(by);
    this.#calls.delete(by);
    if (call) this.#add(callEntry(event.type === 'result' ? { ...call, result: event } : call, this.#limit));
    if (event.type === 'call') this.#calls.set(by, { ...event, by, spent: this.#spent });
    else if (event.images?.length && this.#limit === LONGEST_TEXT) this.#add(imagesEntry(event.images));
  }

  /** The journal keeps the outcomes alone, and the goal still has their output. */
  #showTurn({ proposal, summary, notes, gates }: JudgedTurn): void {
    const { checks = [], proof } = this.#options.secrets.masked({
      checks: this.#goal?.checks,
      proof: this.#goal?.proof,
    });
    const claim = summary && wordsEntry(`The worker's claim is "${proposal}"`, summary, this.#limit);
    const remarks = notes.map((note) => html`<p>${sentence(note)}</p>`);
    this.#add(
      html`<h3>Result</h3>${claim}${remarks}${checkList(checks, this.#limit)}${gateList(proof?.gates ?? gates, this.#limit)}`,
    );
    const refusal = gates.find(({ outcome }) => outcome === 'failed');
    const section = this.#sections.at(-1);
    const result = refusal ? `❌ ${refusal.title}` : checks.some(isBlocking) ? '❌ checks' : '✅';
    // The clone keeps a slice from holding the whole summary in memory.
    if (section)
      section.remark = structuredClone(`${result} · ${this.#spent} · ${clip(summary || (notes[0] ?? ''), 90)}`);
  }

  #startSection(title: string): void {
    const section = { id: `part-${this.#sections.length + 1}`, title };
    this.#sections.push(section);
    this.#add(sectionStart(section, `${this.#spent} so far`, this.#sections.length === 1));
  }

  #flushCalls(): void {
    for (const call of this.#calls.values()) this.#add(callEntry(call, this.#limit));
    this.#calls.clear();
  }

  #add({ source }: Markup): void {
    this.#file?.append(source);
  }

  get #limit(): number {
    return (this.#file?.bytes ?? 0) < FULL_BYTES ? LONGEST_TEXT : LONGEST_TEXT_WHEN_FULL;
  }

  get #spent(): string {
    const goal = this.#goal;
    if (!goal) return '';
    return isCostUnknown(goal) ? `${figure('tokens', goal.spent.tokens)} tokens` : figure('cost', goal.spent.cost);
  }

  #masked(goal: Goal): Goal {
    return maskedForShow({ ...goal, runs: {} }, (text) => this.#options.secrets.mask(text));
  }

  #giveUp(error: unknown): void {
    this.#isBroken = true;
    this.#options.warn(`The transcript could not be written: ${messageOf(error)}`);
  }
}
