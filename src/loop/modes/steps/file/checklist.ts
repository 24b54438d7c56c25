import type { Nodes } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import type { Story } from '../../../../goal/contract/contract.ts';
import { clip } from '../../../../lib/text/clip.ts';
import { cleanText, visibleText } from '../../../../lib/text/markdown.ts';
import { SIDE_BY_SIDE } from './steps.ts';

const FRONT_MATTER = /^\ufeff?---[ \t]*\r?\n(?=[\w-]+:)[\s\S]*?\n---[ \t]*(?=\r?\n|$)/;
const BOX = /^((?:[-*+]|\d{1,9}[.)])[ \t]+\[)([ xX]?)\][ \t]*(?![(:[])(\S.*)/;
const NUMBERED =
  /^\W*((?:task|phase|step|story|stage|part|iteration) [\w.]+?|[A-Z]{1,5}-?\d+)(?:\W*[:.)–—-]\W* | )(?=\S)/i;

interface Box {
  /** The offset of the mark between the brackets. */
  offset: number;
  mark: string;
  words: string;
}

/** A heading with the boxes under it, or one box of a checklist that has no such headings. */
interface BoxGroup {
  title: string;
  start: number;
  end: number;
  boxes: Box[];
  /** The heading that a box stands under, by its number. */
  section?: number;
}

/** Front matter is for tools. Spaces take its place, so that offsets stay true. */
export function withoutFrontMatter(source: string): string {
  return source.replace(FRONT_MATTER, (matter) => matter.replace(/[^\r\n]/g, ' '));
}

/** A checklist's first heading, and a story for each group of boxes. `splits` takes apart a group with `[P]` marks. */
export function readChecklist(source: string, splits = false): { heading?: string; stories: Story[] } {
  const { heading, groups } = groupsOf(source, splits);
  const labels = groups.map(({ title }) => NUMBERED.exec(title)?.[1]);
  const areLabelled = new Set(labels.filter(Boolean)).size === groups.length;
  const stories = groups.map(({ title, start, end, boxes, section }, index) => ({
    id: (areLabelled && labels[index]) || `${index + 1}`,
    title: clip(areLabelled ? title.replace(NUMBERED, '') : title, 200),
    text: visibleText(source.slice(start, end)),
    passes: boxes.every(isTicked),
    ...(splits && { section }),
  }));
  return { heading, stories };
}

/** Ticks the boxes of each story, and changes no other character. A box that a person has added since stays open. */
export function tickBoxes(source: string, stories: readonly Story[]): string {
  const splits = stories.some(({ section }) => section !== undefined);
  const { groups } = groupsOf(source, splits);
  const present = readChecklist(source, splits).stories;
  const boxes = stories.flatMap(({ id, title, text }) => {
    const named = present.flatMap((story, index) =>
      story.title === title ? [{ id: story.id, group: groups[index] }] : [],
    );
    const { group } = named.find((story) => story.id === id) ?? named[0] ?? {};
    return group?.boxes.filter((box) => !isTicked(box) && text.includes(box.words)) ?? [];
  });
  return [...new Set(boxes)]
    .sort((a, b) => b.offset - a.offset)
    .reduce((text, { offset, mark }) => `${text.slice(0, offset)}x${text.slice(offset + mark.length)}`, source);
}

function isTicked({ mark }: Box): boolean {
  return mark.toLowerCase() === 'x';
}

function groupsOf(whole: string, splits: boolean): { heading?: string; groups: BoxGroup[] } {
  // Some keyboards and editors give a wider or a no-break space after `#` or `-`, which Markdown does not take for one.
  const source = withoutFrontMatter(whole).replace(/[\u00a0\u202f\u3000]/g, ' ');
  // The parser drops a byte order mark before it counts.
  const shift = Number(source.startsWith('\ufeff'));
  const spanOf = ({ position }: Nodes): [number, number] => [
    (position?.start.offset ?? 0) + shift,
    (position?.end.offset ?? 0) + shift,
  ];
  /** The outermost items that have a box, each with the boxes inside it. */
  const itemsIn = (node: Nodes): BoxGroup[] => {
    const inner = node.type === 'list' || node.type === 'listItem' ? node.children.flatMap(itemsIn) : [];
    const [start, end] = spanOf(node);
    const [, lead, mark = '', rest = ''] = (node.type === 'listItem' && BOX.exec(source.slice(start, end))) || [];
    if (lead === undefined) return inner;
    const words = visibleText(rest);
    const boxes = [{ offset: start + lead.length, mark, words }, ...inner.flatMap((item) => item.boxes)];
    return [{ title: words, start, end, boxes }];
  };

  const sections = [{ title: '', start: 0, end: 0, items: [] as BoxGroup[] }];
  for (const node of fromMarkdown(source).children) {
    const [, end] = spanOf(node);
    if (node.type === 'heading') sections.push({ title: cleanText(wordsOf(node)), start: end, end, items: [] });
    const section = sections.at(-1);
    if (!section) continue;
    section.end = end;
    section.items.push(...itemsIn(node));
  }
  const groups = sections.flatMap(({ items, ...section }, index): BoxGroup[] => {
    // What stands under the title alone is in no group.
    const isUngrouped =
      index === 0 ||
      (index === 1 && !NUMBERED.test(section.title) && sections.slice(2).every((later) => later.items.length === 0));
    const isSplit =
      isUngrouped || items.length === 0 || (splits && items.some(({ title }) => SIDE_BY_SIDE.test(title)));
    return isSplit
      ? items.map((item) => ({ ...item, section: index }))
      : [{ ...section, boxes: items.flatMap(({ boxes }) => boxes), section: -1 }];
  });
  return { heading: sections[1]?.title, groups };
}

function wordsOf(node: Nodes): string {
  if (node.type === 'inlineCode') return `\`${node.value}\``;
  return 'children' in node ? node.children.map(wordsOf).join('') : node.type === 'text' ? node.value : '';
}
