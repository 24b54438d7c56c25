import { TOOL_NAMES } from '../../ecosystems/rules.ts';
import { codeIn, FENCE, lineAfter, type Marked, QUOTE, SPAN, slice } from '../../lib/text/markdown.ts';
import type { Check } from './check.ts';
import { itemsOf, listedItemsOf } from './sections.ts';
import { AND } from './words.ts';

/** A check as the text gives it. One that is `ifInstalled` may be prose: the machine decides. */
export type StatedCheck = Check & { ifInstalled?: true };

const SENTENCE =
  /\s(?:the|an?|that|sure|is|are|should|must|it|its|of|to|when|whether|works?|before|after|these)(?:\s|$)|[^\t -~]/i;
const PASSES = 'pass(?:es)?|succeeds?|(?:is|are|be|stays?) green|通[過过]|成功';
const EXITS_ZERO =
  '(?:exits?|returns?)(?: with)?(?: (?:exit )?(?:code|status))? (?:0|zero)|的?(?:退出|[結结]束|返回)[碼码]\\s*[為为是]?\\s*0';
const AUXILIARY = '(?:(?:must|should|still|both|all|now|also|always|to|必[須须]|全部|都|需要?)\\s{0,3}){0,4}';
const SAID_TO_PASS = new RegExp(
  `(?<![a-z])${AUXILIARY}(?:${PASSES}|(?<zero>${EXITS_ZERO}))(?![a-z\\d])(?! (?:the|an?|its|through) )`,
  'gi',
);
const ENDS_IN_PASS = new RegExp(`(?:${PASSES}|${EXITS_ZERO})[.。]?$`, 'i');
const LONGEST_ITEM = 4000;
const SPANS = `${SPAN}+(?:(?:[\\s,、&+*→]|${AND}|then){1,12}${SPAN}+)*`;
const SPAN_LIST = new RegExp(SPANS, 'gi');
const RUN = '(?:(?:please|then|also|and|first|finally|always),? )?(?:(?:re-?)?run|execute|use|[執执運运]行)';
/** What may come before a command: nothing, "run", or a name such as "Backend:". */
const LEAD_IN = new RegExp(`^[^\\p{L}\\p{N}]*(?:[^:：]{1,60}(?:[:：]| [-–—])[*_ ]*)?(?:${RUN}[ *]*)?$`, 'iu');
const WARNING = /\b(?:not|never|no need|avoid|skip|without|instead|e\.g|example)\b|n['’]t\b|不要|勿/i;
const REMARK = /^[*_ ]*(?:[-–—:：(（#→,，.。]|(?:for|to|in|from|on|with|before|after|must|should)\b)/i;
const SHELL_FENCE = /^[`~]+ *(?:sh|bash|zsh|shell|console|shell-session)?\s*$/i;

/**
 * The commands of a `Check:` section. Under a label such as `Validation:`, which often holds prose, `isPlain` is false
 * and only what looks like a command is one.
 */
export function checksInSection(body: Marked, isPlain: boolean): StatedCheck[] {
  // A bare command may hold semicolons, so only lines and numbering separate them.
  const items = itemsOf({ text: body.text, prose: body.prose.replace(/;(?! *\d+\))/g, ',') });
  const fenced = items.flatMap((item, index) => {
    const isOutput = /\b(?:output|prints?|result|example|see)\b[^.]{0,30}[:：]\W{0,3}$/i.test(
      items[index - 1]?.prose ?? '',
    );
    return item.prose.startsWith(FENCE) && !isOutput ? fencedChecks(item, isPlain) : [];
  });
  const inline = items.flatMap((item): StatedCheck[] => {
    if (item.prose.includes(FENCE) || item.prose.includes(QUOTE)) return [];
    const isOnlyItem = items.length === 1;
    const found = item.prose.includes(SPAN)
      ? spannedChecks(item, isPlain && isOnlyItem)
      : bareCheck(item.text.replace(/(?<=[\w'"])[.。,;]$/, ''), isPlain);
    const said = checksSaidToPass(item);
    const leading = item.prose.includes(SPAN) ? found : [];
    const checks = said.length > 0 ? [...leading, ...said] : found;
    return [...new Map(checks.map((check) => [check.command, check])).values()];
  });
  const checks = [...fenced, ...inline];
  return isPlain ? checks : checks.filter(({ command }) => looksLikeCommand(command)).map(unlessUnknown);
}

/** Where a command was not plainly asked for, the machine decides about any but a known tool. */
function unlessUnknown(check: StatedCheck): StatedCheck {
  return startsWithTool(check.command) ? check : { ...check, ifInstalled: true };
}

/** A block in another language, and the output between the prompts of a pasted session, are no commands. */
function fencedChecks(block: Marked, isPlain: boolean): StatedCheck[] {
  const [opening = ''] = block.text.split('\n', 1);
  const [script = ''] = codeIn(block, FENCE);
  const prompted = new Set(script.split('\n').flatMap((line) => (/^ *\$ /.test(line) ? commandLines(line) : [])));
  const isScript = SHELL_FENCE.test(opening) && prompted.size === 0 && (isPlain || /sh/i.test(opening));
  return commandLines(script)
    .filter((command) => isScript || prompted.has(command) || startsWithTool(command))
    .map((command) => ({ command }));
}

/** The code that an item gives as commands, as opposed to the names that its sentences mention. */
function spannedChecks(item: Marked, isWholeSection: boolean): StatedCheck[] {
  let start = 0;
  return [...item.prose.matchAll(SPAN_LIST)].flatMap(({ index, 0: list }) => {
    const between = item.prose.slice(Math.max(start, index - 300), index);
    const before = between.split(/[.!?] |。/).at(-1) ?? '';
    const isFirst = start === 0;
    start = index + list.length;
    const after = lineAfter(item.prose, start);
    const commands = codeIn(slice(item, index, start));
    if (WARNING.test(before)) return [];
    // In "`a` (lint), `b` (types)" the list goes on.
    const isGiven = isFirst
      ? LEAD_IN.test(before)
      : new RegExp(`(?:[,，]|\\b(?:and|then|run)|^ ?${RUN}) *$`, 'i').test(before);
    if (isGiven && isFirst && !/[\p{L}\p{N}]/u.test(after)) return commands.flatMap(spanCheck);
    const isMeant = isGiven && (REMARK.test(after) || after.trim() === '' || /run|行/i.test(before));
    return commands.flatMap((command): StatedCheck[] => {
      if (startsWithTool(command) && (isMeant || (isWholeSection && (isGiven || command.includes(' ')))))
        return [{ command }];
      if (looksLikeCommand(command)) return isMeant || (isGiven && isWholeSection) ? spanCheck(command) : [];
      // One unknown word with a remark may be a program or a name.
      const mayBeProgram =
        isMeant && /^[\w-]+$/.test(command) && !/^ *(?::|(?:must|should) (?!print|exit|report))/i.test(after);
      return mayBeProgram ? [{ command, ifInstalled: true }] : [];
    });
  });
}

function startsWithTool(command: string): boolean {
  const [first = ''] = command.replace(/^\(?(?:cd \S+ && )?(?:[A-Z_]+=\S* ){0,9}/, '').split(/\s/, 1);
  return TOOL_NAMES.has(first) || first.startsWith('./');
}

/** A known tool, a script, or a program with arguments, but no expression such as `x > 0` or `const a = 1`. */
export function looksLikeCommand(command: string): boolean {
  const hasArguments = /^[a-z][\w./-]* +[-\w./"'$][^ ]*(?: (?![=!]=*=? |=>)|$)/.test(command);
  return startsWithTool(command) || hasArguments || /^(?:(?:scripts?|bin)\/[\w-]+|\S+\.sh)$/.test(command);
}

/**
 * Outside a section, a listed item is a check when all that it says is that a command passes. Where the text describes
 * the product, such an item may report the fault, so it needs a task box.
 */
export function checksInList(body: Marked, needsBox: boolean): StatedCheck[] {
  return listedItemsOf(body, needsBox)
    .filter(({ prose }) => !/\b(?:but|although|though|however|if|when|whether|instead|only)\b/i.test(prose))
    .flatMap((item) =>
      checksSaidToPass(item).flatMap((check) => {
        if (looksLikeCommand(check.command)) return [check];
        return !check.ifInstalled && ENDS_IN_PASS.test(item.prose.slice(-60)) ? [unlessUnknown(check)] : [];
      }),
    );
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
  return [...item.prose.slice(0, LONGEST_ITEM).matchAll(SAID_TO_PASS)].flatMap((match) => {
    const subject = slice(item, Math.max(0, match.index - 1000), match.index);
    const spans = [...subject.prose.matchAll(SPAN_LIST)].at(-1);
    if (!spans || subject.prose.slice(spans.index + spans[0].length).trim() !== '')
      return subject.prose.includes(SPAN) ? [] : bareCheck(subject.text.trim(), Boolean(match.groups?.zero));
    const namesATest = /\b(?:tests?|specs?|cases?)(?: in| named| for)? *$/i.test(subject.prose.slice(0, spans.index));
    // In "`cart` passes `prices` on" the verb has an object.
    const hasObject = item.prose.startsWith(` ${SPAN}`, match.index + match[0].length);
    return namesATest || hasObject ? [] : codeIn(slice(subject, spans.index)).flatMap(spanCheck);
  });
}

function spanCheck(command: string): StatedCheck[] {
  const isSourceFile = !/\s/.test(command) && /^(?!\.\/).+\.(?!sh$)[a-z]{1,4}(?:::.|$)/.test(command);
  if (command === '' || isSourceFile || /^[\w.]+\(/.test(command)) return [];
  const isIdentifier = /^\w+$/.test(command) && /_|[a-z][A-Z]/.test(command);
  return [isIdentifier ? { command, ifInstalled: true } : { command }];
}

/** `make`, `test`, `file` and `login` are programs as well as words, so being installed is not enough. */
function bareCheck(text: string, meantAsCommand: boolean): StatedCheck[] {
  const command = text.replace(/^(?:run(?! before| after)|[執执][行]|[運运]行)\s*/i, '');
  const [first = ''] = command.split(/\s/);
  const unquoted = command.replace(/"[^"]*"|'[^']*'/g, '""');
  if (
    command === '' ||
    command.endsWith(':') ||
    SENTENCE.test(unquoted) ||
    /^\S+ (?:tests|suite|checks)$/i.test(command)
  )
    return [];
  // A phone capitalises the first word.
  if (TOOL_NAMES.has(first.toLowerCase())) return [{ command: first.toLowerCase() + command.slice(first.length) }];
  if (first.startsWith('./')) return [{ command }];
  return meantAsCommand || /\s-{1,2}\w/.test(command) ? [{ command, ifInstalled: true }] : [];
}
