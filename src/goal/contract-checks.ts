import { InputError } from './errors.ts';
import type { Check, Metric } from './evidence.ts';
import { codeIn, FENCE, type Marked, QUOTE, SPAN, slice } from './markup.ts';
import { itemsOf } from './sections.ts';
import { words } from './words.ts';

/** A check as the text gives it. One that is `ifInstalled` may be prose: the machine decides. */
export type StatedCheck = Check & { ifInstalled?: true };

const TOOL =
  /^(?:npm|npx|pnpm|yarn|bun|deno|node|tsc|jest|vitest|eslint|python3?|pytest|ruff|mypy|tox|uv|cargo|go|mvn|gradle|make|dotnet|bundle|rake|bash|sh)$/;
const SENTENCE = /\s(?:the|an?|that|sure|is|are|should|must|it|its|of|to|when|whether|works?)(?:\s|$)|[^\t -~]/i;
const AUXILIARY = '(?:(?:must|should|still|both|all|now|also|always|to|必[須须]|全部|都|需要?)\\s*)*';
const SAID_TO_PASS = new RegExp(
  `(?<![a-z])${AUXILIARY}(?:${words.passes}|(?<zero>${words.exitsZero}))(?![a-z\\d])(?! (?:the|an?|its|through) )`,
  'gi',
);
const TRAILING_SPANS = new RegExp(`${SPAN}+(?:(?:[\\s,、]|${words.and})+${SPAN}+)*\\s*$`, 'i');

/** The commands of a `Check:` section. */
export function checksInSection(body: Marked): StatedCheck[] {
  const fenced = codeIn(body, FENCE).flatMap((block) => commandLines(block).map((command) => ({ command })));
  // A bare command may hold semicolons, so only lines and numbering separate them.
  const lines = { text: body.text, prose: body.prose.replace(/;(?! *\d+\))/g, ',') };
  const inline = itemsOf(lines).flatMap((item): StatedCheck[] => {
    if (item.prose.includes(FENCE) || item.prose.includes(QUOTE)) return [];
    const said = checksSaidToPass(item);
    if (said.length > 0) return said;
    if (item.prose.includes(SPAN)) return codeIn(item).flatMap(spanCheck);
    return bareCheck(item.text.replace(/(?<=[\w'"])[.。,;]$/, ''), true);
  });
  return [...fenced, ...inline];
}

/** One command a line, as in a script: comments and prompts are dropped, and a backslash continues a line. */
export function commandLines(script: string): string[] {
  return script
    .replace(/\\\r?\n\s*/g, '')
    .split('\n')
    .map((line) => line.trim().replace(/^\$ +/, ''))
    .filter((line) => line !== '' && !line.startsWith('#'));
}

/** The commands that a listed item says pass or exit 0. */
export function checksSaidToPass(item: Marked): StatedCheck[] {
  return [...item.prose.matchAll(SAID_TO_PASS)].flatMap((match) => {
    const subject = slice(item, Math.max(0, match.index - 1000), match.index);
    const spans = TRAILING_SPANS.exec(subject.prose);
    if (!spans) return subject.prose.includes(SPAN) ? [] : bareCheck(subject.text.trim(), Boolean(match.groups?.zero));
    const namesATest = /\b(?:tests?|specs?|cases?)(?: in| named| for)? *$/i.test(subject.prose.slice(0, spans.index));
    return namesATest ? [] : codeIn(slice(subject, spans.index)).flatMap(spanCheck);
  });
}

function spanCheck(command: string): StatedCheck[] {
  const isSourceFile = /^(?!\.\/)\S+\.(?!sh$)[a-z]{1,4}(?:::\S+)?$/.test(command);
  if (command === '' || isSourceFile || /^[\w.]+\(/.test(command)) return [];
  const isIdentifier = /^\w*(?:_|[a-z][A-Z])\w*$/.test(command);
  return [isIdentifier ? { command, ifInstalled: true } : { command }];
}

/** `make`, `test`, `file` and `login` are programs as well as words, so being installed is not enough. */
function bareCheck(text: string, meantAsCommand: boolean): StatedCheck[] {
  const command = text.replace(/^(?:run|[執执][行]|[運运]行)\s*/i, '');
  const [first = ''] = command.split(/\s/);
  const unquoted = command.replace(/"[^"]*"|'[^']*'/g, '""');
  if (command === '' || SENTENCE.test(unquoted) || /^\S+ (?:tests|suite|checks)$/i.test(command)) return [];
  // A phone capitalises the first word.
  if (TOOL.test(first.toLowerCase())) return [{ command: first.toLowerCase() + command.slice(first.length) }];
  if (first.startsWith('./')) return [{ command }];
  return meantAsCommand || /\s-{1,2}\w/.test(command) ? [{ command, ifInstalled: true }] : [];
}

const COMPARISON = /^(?<label>.*?)\s*(?<op><=|>=|==|[<>=≤≥])\s*(?<target>-?\d+(?:,\d{3})*(?:\.\d+)?)(?![\d,]\d)/;
const OPERATORS: Record<string, Metric['op']> = { '≤': '<=', '≥': '>=', '==': '=' };

export function metricsInSection(body: Marked): StatedCheck[] {
  return itemsOf(body).map((item) => {
    const [command] = codeIn(item);
    const after = item.text.slice(new RegExp(`${SPAN}+`).exec(item.prose)?.index).replace(/^(`+).*?\1/, '');
    const { label = '', op = '', target = '' } = COMPARISON.exec(after.normalize('NFKC'))?.groups ?? {};
    const name = label.replace(/^[\s,:`"']+|[\s:`"']+$/g, '');
    if (!command || name === '') {
      throw new InputError(
        `The metric "${item.text.slice(0, 80)}" is not understood. Give the command in backticks, the label that its output prints, and a bound: \`npm run bench\` p95 < 250.`,
      );
    }
    const metric = {
      label: name,
      op: OPERATORS[op] ?? (op as Metric['op']),
      target: Number(target.replaceAll(',', '')),
    };
    return { command, metric };
  });
}
