import type { Nodes } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { gfmFootnoteFromMarkdown } from 'mdast-util-gfm-footnote';
import { gfmTableFromMarkdown } from 'mdast-util-gfm-table';
import { gfmFootnote } from 'micromark-extension-gfm-footnote';
import { gfmTable } from 'micromark-extension-gfm-table';
import { attachmentId, type ImageTag, imageLabel, readImageTag } from './attachments.ts';
import { withoutTerminalCodes } from './terminal-codes.ts';

/** Stand-ins for what must not be read as prose. They are control characters, which `cleanText` removes from input. */
export const SPAN = '\u0001';
export const FENCE = '\u0002';
export const QUOTE = '\u0003';

/** Text beside a copy of the same length in which code and quotations are blanked out. */
export interface Marked {
  text: string;
  prose: string;
}

const SYNTAX = {
  // People indent their lines without meaning code.
  extensions: [{ disable: { null: ['codeIndented'] } }, gfmFootnote(), gfmTable()],
  mdastExtensions: [gfmFootnoteFromMarkdown(), gfmTableFromMarkdown()],
};

// Joiners stay: Persian and emoji need them.
const INVISIBLE = /(?![\n\t]|\u200c|\u200d|\ufe0f)[\p{Cc}\p{Default_Ignorable_Code_Point}]/gu;

const OPENER = '(?:On|Am|Le|El|在) ';
/** A mail program gives a year, a time or an address, which "On Slack, someone wrote:" lacks. */
const DATED = '(?=[^\\n]{0,200}(?:\\d{4}|\\d:\\d\\d|\\d/\\d\\d?/\\d|\\w@\\w))';
const WROTE = '(?:wrote|schrieb[^\\n]{0,200}|a écrit ?|escribió|[写寫]道) ?[:：]';
const ATTRIBUTION = `(?:> ?)?${OPENER}${DATED}[^\\n]{0,200}(?:\\n(?!${OPENER})[^\\n]{0,200})?${WROTE} *(?=\\n+>)`;
const DEVICE = 'Sent from my \\w+$';
const ABOVE_QUOTATION = new RegExp(`^(?:${ATTRIBUTION}|${DEVICE})`, 'gim');
const OWN_LINE = new RegExp(`^(?! *>|${DEVICE}).*\\S`, 'gim');
/** What follows one of these is a signature or an earlier mail, with no marks of quotation. */
const MAIL_SEPARATOR = /^(?:-{2,} ?Original Message|_{10,}\nFrom: |-- $)/im;

/** The text as its author meant it, whatever saved it. */
export function cleanText(text: string): string {
  return withoutTerminalCodes(text)
    .replace(/\r\n?/g, '\n')
    .replace(INVISIBLE, '')
    .replace(/[\u00a0\u202f\u3000]/g, ' ')
    .normalize('NFC')
    .trim();
}

/** What a reader of the rendered comment sees, less the tail that a mail program adds. */
export function visibleComment(body: string): string {
  return visibleText(withoutMailTail(body));
}

function withoutMailTail(body: string): string {
  const text = cleanText(body);
  // A block of code may hold a separator too, as SQL does with an empty comment.
  const separator = MAIL_SEPARATOR.test(text) ? MAIL_SEPARATOR.exec(mark(text).prose) : undefined;
  return withoutQuotedMail(text.slice(0, separator?.index));
}

/** Drops the quoted mail that ends a reply. A quotation that the author's own words follow is part of what they say. */
function withoutQuotedMail(text: string): string {
  const lastOwnLine = [...text.matchAll(OWN_LINE)].at(-1)?.index ?? 0;
  const tail = [...text.matchAll(ABOVE_QUOTATION)].find(({ index, 0: line }) => index + line.length > lastOwnLine);
  return text.slice(0, tail?.index);
}

/** The images that stand behind the labels in `visibleComment` or `visibleText`. */
export function visibleImages(markdown: string, isComment: boolean): ImageTag[] {
  const images: ImageTag[] = [];
  visibleText(isComment ? withoutMailTail(markdown) : markdown, (image) => images.push(image));
  return images;
}

/** Drops what rendering hides from the maintainer who approves the text: comments, attributes, unused notes. */
export function visibleText(markdown: string, onImage?: (image: ImageTag) => void): string {
  const text = cleanText(markdown);
  let definitions: Map<string, string> | undefined;
  const label = (image: ImageTag): string => {
    onImage?.(image);
    return imageLabel(attachmentId(image.url));
  };
  const cited = new Set<string>();
  const surplusCells = new Set<Nodes>();
  const shown = rewrite(text, (node, source) => {
    if (node.type === 'footnoteReference') cited.add(node.identifier);
    if (node.type === 'table') {
      for (const cell of node.children.flatMap((row) => row.children.slice(node.align?.length))) surplusCells.add(cell);
    }
    if (surplusCells.has(node) || (node.type === 'footnoteDefinition' && !cited.has(node.identifier))) return '';
    if (node.type === 'html') return withoutHiddenHtml(source, label);
    if (node.type === 'image') return label({ url: node.url });
    if (node.type === 'imageReference')
      return label({ url: (definitions ??= definitionsIn(text)).get(node.identifier) ?? '' });
    if (node.type === 'definition') return '';
    if (node.type === 'link' && node.title)
      return `[${visibleText(source.slice(1, source.lastIndexOf('](')), onImage)}](${node.url})`;
    if (node.type === 'code' && node.meta) return source.replace(/^(\S+)[^\n]*/, '$1');
    return undefined;
  });
  return shown.trim();
}

/** The first definition of a name is the one that counts. */
function definitionsIn(text: string): Map<string, string> {
  const urls = new Map<string, string>();
  rewrite(text, (node) => {
    if (node.type === 'definition' && !urls.has(node.identifier)) urls.set(node.identifier, node.url);
    return undefined;
  });
  return urls;
}

function withoutHiddenHtml(html: string, label: (image: ImageTag) => string): string {
  return html
    .replace(/<!--[\s\S]*?(?:-->|$)|<\?[\s\S]*?(?:\?>|$)|<![^>]*>?/g, '')
    .replace(/<([a-z][\w-]*)\s(?:"[^"]*"|'[^']*'|[^<>"'])*>/gi, (tag, name: string) =>
      name.toLowerCase() === 'img' ? label(readImageTag(tag)) : `<${name}>`,
    );
}

/** `text` with a stand-in for each quotation and block of code, whose words may be anyone's. */
export function withoutOthersWords(text: string): string {
  return rewrite(text, (node) => {
    if (node.type === 'blockquote') return '[quotation]';
    return node.type === 'code' ? `[${node.lang === 'suggestion' ? 'a suggested change' : 'code'}]` : undefined;
  });
}

export function mark(text: string): Marked {
  const standIns: Partial<Record<Nodes['type'], string>> = { inlineCode: SPAN, code: FENCE, blockquote: QUOTE };
  return { text, prose: rewrite(text, (node, source) => standIns[node.type]?.repeat(source.length)) };
}

/** Full-width letters, digits and signs become plain ones; the length stays the same. */
export function narrow(text: string): string {
  return text.replace(/[！-～]/g, (character) => character.normalize('NFKC'));
}

/**
 * The text between the start of the line and `index`. The length is capped, so that a long line costs no more than a
 * short one.
 */
export function lineBefore(text: string, index: number): string {
  const before = text.slice(Math.max(0, index - 300), index);
  return before.slice(before.lastIndexOf('\n') + 1);
}

/** The text between `index` and the end of the line, with the same cap. */
export function lineAfter(text: string, index: number): string {
  return text.slice(index, index + 300).split('\n', 1)[0] ?? '';
}

export function slice({ text, prose }: Marked, start: number, end?: number): Marked {
  return { text: text.slice(start, end), prose: prose.slice(start, end) };
}

export function trim(marked: Marked): Marked {
  return slice(marked, marked.prose.length - marked.prose.trimStart().length, marked.prose.trimEnd().length);
}

/** Splits where `separator` matches outside code and quotations, and drops empty parts. */
export function split(marked: Marked, separator: RegExp): Marked[] {
  const parts: Marked[] = [];
  let start = 0;
  for (const match of marked.prose.matchAll(separator)) {
    parts.push(slice(marked, start, match.index));
    start = match.index + match[0].length;
  }
  return [...parts, slice(marked, start)].map(trim).filter((part) => part.text !== '');
}

/** The contents of each code span, or of each fenced block. */
export function codeIn({ text, prose }: Marked, kind: typeof SPAN | typeof FENCE = SPAN): string[] {
  return [...prose.matchAll(new RegExp(`${kind}+`, 'g'))].map(({ index, 0: run }) => {
    const source = text.slice(index, index + run.length);
    const fence = kind === SPAN ? /^`+|(?<!`)`+$/g : /^[^\n]*\n?|(?<![`~])(?:`{3,}|~{3,})\s*$/g;
    return source.replace(fence, '').trim();
  });
}

function rewrite(text: string, replace: (node: Nodes, source: string) => string | undefined): string {
  const pending: Nodes[] = [fromMarkdown(text, SYNTAX)];
  let result = '';
  let done = 0;
  for (let node = pending.pop(); node; node = pending.pop()) {
    const start = node.position?.start.offset ?? 0;
    const end = node.position?.end.offset ?? 0;
    const replacement = replace(node, text.slice(start, end));
    if (replacement !== undefined) {
      result += text.slice(done, start) + replacement;
      done = end;
    } else if ('children' in node) {
      for (const child of node.children.toReversed()) pending.push(child);
    }
  }
  return result + text.slice(done);
}
