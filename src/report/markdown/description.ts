import { type Goal, isUnfinished, mayCloseIssue } from '../../goal/state/goal.ts';
import { withoutAccounts } from '../../goal/state/replies.ts';
import { BOX, findingsOf, latestWith, type Turn } from '../../goal/state/turn.ts';
import { fenced, inline, quote, withOwnIssue } from '../../lib/markdown/escape.ts';
import { type Block, details, titled } from '../../lib/markdown/layout.ts';
import { visibleText } from '../../lib/text/markdown.ts';
import { modeCard } from '../../loop/modes/index.ts';
import { isJudgement } from '../../proof/gates/words.ts';
import { progressList } from './progress-list.ts';
import type { Site } from './site.ts';

const SUMMARY_IN_VIEW = 500;
const MOST_LINES = 200;
const FENCED = /^ *(`{3,}|~{3,})([^\n`]*)\n([\s\S]*?)(?:^ *\1[`~]* *$|(?![\s\S]))/m;
/** GitHub draws code blocks in these languages, or offers to apply them. */
const ACTIVE_LANGUAGES = /^(?:mermaid|math|geojson|topojson|stl|suggestion)/i;

/** The worker's description, if any. The text is the same while work goes on, so a person's edits keep their place. */
export function workersDescription(goal: Goal): Block {
  const description = latestWith(goal, 'description')?.description;
  if (!description) return undefined;
  const template = new Set(
    visibleText(goal.template ?? '')
      .split('\n')
      .map(wordingOf),
  );
  const confirmed = goal.proof?.verdict?.decision === 'accept' ? (goal.proof.verdict.boxes ?? []) : [];
  const lineOf = (line: string): string => {
    const [, lead, , words = ''] = BOX.exec(line) ?? [];
    // The repository's own lines keep their links. An example such as "Fixes #123" must not take effect.
    const isTemplates = template.has(wordingOf(line)) && !/<|(?:#|gh-|issues\/|pull\/)\d/i.test(line);
    if (lead)
      return `${lead.slice(-10)}[${confirmed.includes(words) ? 'x' : ' '}] ${isTemplates ? words : prose(words)}`;
    return isTemplates ? line.trimEnd() : structured(line);
  };
  const blocks: string[] = [];
  for (let rest = visibleText(description).split('\n', MOST_LINES).join('\n'); rest !== ''; ) {
    const match = FENCED.exec(rest);
    const [whole = '', , language = '', code = ''] = match ?? [];
    const index = match?.index ?? rest.length;
    const text = rest.slice(0, index).split('\n').map(lineOf).join('\n');
    blocks.push(
      withOwnIssue(text, goal.thread, goal.status === 'complete' && mayCloseIssue(goal))
        .replace(/\n{3,}/g, '\n\n')
        .replace(/^\n+/, '')
        .trimEnd(),
    );
    const isPlain = /^[\w-]+$/.test(language) && !ACTIVE_LANGUAGES.test(language);
    if (whole) blocks.push(fenced(code, 4000).replace('text', isPlain ? language : 'text'));
    rest = rest.slice(index + whole.length);
  }
  return [...blocks, "<sub>That is the worker's description. What follows is Goalkeeper's.</sub>"]
    .filter(Boolean)
    .join('\n\n');
}

function wordingOf(line: string): string {
  return (BOX.exec(line)?.[3] ?? line).trim();
}

/** Lists, tables and bold words survive. A heading becomes bold, so that none can pass for the verdict. */
function structured(line: string): string {
  if (/^\s*(?:<\/?[a-z]+>\s*)*$/i.test(line)) return '';
  const heading = /^ *#{1,6} +(.*\S)/.exec(line)?.[1];
  if (heading) return `\n**${inline(heading.replaceAll('**', ''))}**\n`;
  if (/^\|[\s|:-]+$/.test(line)) return line;
  if (line.startsWith('|'))
    return line
      .split('|')
      .map((cell) => cell && ` ${prose(cell)} `)
      .join('|');
  const [, bullet = '', rest = ''] = /^( {0,8}(?:[-*+]|\d{1,3}[.)]) +(?=\S))?(.*)$/s.exec(line) ?? [];
  return bullet + prose(rest);
}

function prose(text: string): string {
  return text.trim() && inline(text, 2000).replace(/\\\*\\\*([\p{L}`][^*]{0,200}?)(?<! )\\\*\\\*/gu, '**$1**');
}

/** What the description leaves out: the summary of each later round that was accepted, and of the work that is not. */
export function whatChanged(goal: Goal, site: Site): Block {
  const { journal } = goal;
  const described = latestWith(goal, 'description')?.number ?? 0;
  const latest = journal.findLast(
    (turn) => turn.summary && (turn.attempt?.outcome !== 'dropped' || findingsOf(turn).gates.length > 0),
  );
  const isTold = (turn: Turn): boolean =>
    turn === latest
      ? turn.number > described || isUnfinished(goal)
      : turn.number > described && turn.part === undefined && wasAccepted(turn);
  // Once the goal is done, a turn that changed nothing has nothing to add to the description.
  const isIdle = ({ changes, attempt }: Turn): boolean =>
    described > 0 && (!changes?.files || attempt?.outcome === 'dropped') && !isUnfinished(goal);
  const parts = journal
    .filter((turn) => isTold(turn) && !isIdle(turn))
    .flatMap(({ summary }) => {
      const text = withoutAccounts(summary);
      // Beside the replies to a review, "Done." tells nothing.
      return text === summary.trim() || text.length > 20 ? [text] : [];
    });
  const blocks = [...new Set(parts)].filter(Boolean).flatMap((summary) => {
    const opening = firstLines(summary);
    const rest = summary !== opening && quote(summary.slice(opening.length), 4000);
    return [quote(opening, 1000), details("The rest of the worker's summary", rest)];
  });
  return titled(
    described > 0 && blocks.length > 0 ? 'Since then' : 'What changed',
    ...blocks,
    progressList(modeCard(goal).pullRequestList, site),
  );
}

function wasAccepted(turn: Turn): boolean {
  const isAccepted = findingsOf(turn).gates.some((gate) => isJudgement(gate) && gate.outcome === 'passed');
  return isAccepted && turn.proposal === 'complete';
}

/** The whole lines or sentences at the start of a text that fit a first screen. */
function firstLines(text: string): string {
  return text.length <= SUMMARY_IN_VIEW
    ? text
    : (/^.*(?:[.。]\s|\n)/s.exec(text.slice(0, SUMMARY_IN_VIEW))?.[0] ?? text.slice(0, SUMMARY_IN_VIEW));
}
