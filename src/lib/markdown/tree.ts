import type { Code, Link, Nodes, PhrasingContent, Root, RootContent } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { gfmFromMarkdown, gfmToMarkdown } from 'mdast-util-gfm';
import { type Options, toMarkdown } from 'mdast-util-to-markdown';
import { gfm } from 'micromark-extension-gfm';
import { BREAK, harmless, unlink } from './inert.ts';

const READING = {
  // HTML and definitions are read as text, so they neither hide words nor reach into the rest of the post.
  extensions: [
    gfm({ singleTilde: false }),
    { disable: { null: ['htmlFlow', 'htmlText', 'definition', 'gfmFootnoteDefinition'] } },
  ],
  // The transforms recurse, which a deeply nested text would overflow.
  mdastExtensions: gfmFromMarkdown().map((extension) => ({ ...extension, transforms: [] })),
};

const WRITING: Options = {
  bullet: '-',
  extensions: [gfmToMarkdown({ tablePipeAlign: false })],
  unsafe: [
    // GitHub reads what stands between dollar signs as mathematics.
    { character: '$', inConstruct: 'phrasing', notInConstruct: 'destinationRaw' },
    // A line that starts with a slash is a command to a bot.
    { character: '/', atBreak: true },
  ],
};

const DEEPEST = 16;
/** GitHub draws code blocks in these languages, or offers to apply them. */
const ACTIVE_LANGUAGES = /^(?:mermaid|math|geojson|topojson|stl|suggestion)/i;
const THREAD_PATH = /\/(?:issues|pull|discussions)\/\d/i;

/** What to make of single lines of the source. */
export interface LineRules {
  /** Whether a heading or a paragraph that is this line stays as it was written. */
  isTrusted?: (line: string) => boolean;
  /** Whether the box that is on this line is shown as ticked. */
  isTicked?: (line: string) => boolean;
}

export function write(...children: RootContent[]): string {
  return harmless(toMarkdown({ type: 'root', children }, WRITING)).trimEnd();
}

function textNode(value: string): PhrasingContent {
  return { type: 'text', value: unlink(harmless(value)) || BREAK };
}

/** Markers and commands are looked for in a post's source, so they are broken in code too. */
function inertCode(source: string): string {
  return harmless(source).replaceAll('<!--', `<!${BREAK}--`);
}

export function codeBlockNode(source: string, language: string): Code {
  const value = inertCode(source).replace(/^(?=\s*\/[a-z][\w-]*(?:\s|$))/gim, BREAK);
  return {
    type: 'code',
    lang: /^[\w+-]+$/.test(language) && !ACTIVE_LANGUAGES.test(language) ? language : 'text',
    value,
  };
}

/** Only a web address stays a link. A link to a thread would be announced there, unless it goes by GitHub's redirect. */
function linkNode(link: Link, children: PhrasingContent[]): PhrasingContent {
  const url = URL.parse(link.url);
  const isThread = THREAD_PATH.test(url?.pathname ?? '');
  if (!url || !['https:', 'http:'].includes(url.protocol) || (isThread && url.host !== 'github.com'))
    return { type: 'emphasis', children };
  if (isThread) url.host = 'redirect.github.com';
  return { type: 'link', url: url.href, children };
}

/** Parses Markdown into nodes that keep its form, and on which GitHub does not act. */
export function inertNodes(markdown: string, { isTrusted, isTicked }: LineRules = {}): Root['children'] {
  const lines = markdown.split('\n');
  const convert = (node: Nodes, depth: number): Nodes => {
    const { start, end } = node.position ?? {};
    const source = markdown.slice(start?.offset, end?.offset);
    const line = lines[(start?.line ?? 0) - 1] ?? '';
    if (node.type === 'text') return textNode(node.value);
    if (node.type === 'inlineCode') return { type: 'inlineCode', value: inertCode(node.value).replaceAll('\n', ' ') };
    if (node.type === 'code') return codeBlockNode(node.value, node.lang ?? '');
    if (node.type === 'image') return textNode(`[${node.alt || 'image'}]`);
    if (!('children' in node)) return node;
    if (depth > DEEPEST) return textNode('…');
    if ((node.type === 'heading' || node.type === 'paragraph') && start?.line === end?.line && isTrusted?.(line))
      return { type: 'paragraph', children: [{ type: 'html', value: source }] };

    const children = node.children.map((child) => convert(child, depth + 1)) as PhrasingContent[];
    // An empty paragraph would be written as a blank line, which ends a list's item.
    if (children.length === 0 && (node.type === 'heading' || node.type === 'link')) children.push(textNode(''));
    if (node.type === 'link') return linkNode(node, children);
    // A heading becomes bold, so that none can pass for the verdict.
    if (node.type === 'heading') return { type: 'paragraph', children: [{ type: 'strong', children }] };
    if (node.type === 'listItem' && node.checked && isTicked) node.checked = isTicked(line);
    return { ...node, children } as Nodes;
  };
  return fromMarkdown(markdown, READING).children.map((node) => convert(node, 0)) as RootContent[];
}
