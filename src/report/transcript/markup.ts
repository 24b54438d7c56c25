import { clipMiddle, count } from '../../lib/text/clip.ts';
import { withoutTerminalCodes } from '../../lib/text/terminal-codes.ts';

/** HTML that is escaped already, and so cannot be confused with text. */
export class Markup {
  readonly source: string;

  constructor(source: string) {
    this.source = source;
  }
}

type Content = Markup | string | number | false | undefined | readonly Content[];

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', "'": '&#39;' };
/** Controls, and the marks that would show the text in another order. */
const UNSEEN = /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu;
const FOLDED_FROM_LINES = 15;
const FOLDED_FROM_LENGTH = 1500;

function sourceOf(part: Content): string {
  if (part instanceof Markup) return part.source;
  if (typeof part === 'object') return part.map(sourceOf).join('');
  const text = part === false || part === undefined ? '' : withoutTerminalCodes(String(part)).replaceAll('\r\n', '\n');
  return text.replace(/[&<>"']/g, (sign) => ENTITIES[sign] ?? '').replace(UNSEEN, '\ufffd');
}

/** Every value is escaped, unless it is `Markup` already. */
export function html(literals: TemplateStringsArray, ...values: Content[]): Markup {
  return new Markup(literals.map((literal, index) => literal + sourceOf(values[index])).join(''));
}

/** A sentence of Goalkeeper's, whose backticks mark code. */
export function sentence(text: string): Markup {
  return html`${text.split(/`([^`]+)`/).map((part, index) => (index % 2 === 1 ? html`<code>${part}</code>` : part))}`;
}

/** A browser drops the first line break of a `pre`. */
export function block(text: string, limit: number): Markup {
  return html`<pre>\n${clipMiddle(text, limit)}</pre>`;
}

export function folded(title: Content, content: Content, kind = ''): Markup {
  return html`<details class="${kind}"><summary>${title}</summary>${content}</details>`;
}

/** A command's output, folded if it is long. */
export function output(text: string | undefined, limit: number): Markup | false {
  if (!text?.trim()) return false;
  const lines = text.trimEnd().split('\n').length;
  const whole = block(text.trimEnd(), limit);
  return lines > FOLDED_FROM_LINES || text.length > FOLDED_FROM_LENGTH ? folded(count(lines, 'line'), whole) : whole;
}
