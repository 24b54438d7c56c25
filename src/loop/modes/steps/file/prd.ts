import { applyEdits, type Node } from 'jsonc-parser';
import { type Contract, parseContract, type Story } from '../../../../goal/contract/contract.ts';
import { stuckInCycle } from '../../../../goal/state/steps.ts';
import { REF_PART } from '../../../../lib/text/branch-name.ts';
import { clip, listSome } from '../../../../lib/text/clip.ts';
import { cleanText } from '../../../../lib/text/markdown.ts';
import { fieldOf, fieldsOf, JsonTree } from './json-tree.ts';

/** What public files call each part, the most usual name first. */
const NAMES = {
  list: ['userstories', 'stories', 'tasks', 'features', 'items', 'requirements', 'epics', 'phases', 'milestones'],
  id: ['id', 'storyid', 'taskid'],
  title: ['title', 'name', 'feature', 'task', 'story', 'summary'],
  description: ['description', 'userstory', 'details'],
  criteria: ['acceptancecriteria', 'acceptance', 'criteria', 'steps'],
  after: ['dependson', 'dependencies', 'blockedby'],
  done: ['passes', 'passing', 'passed', 'done', 'completed', 'complete'],
};
const DONE = /^(?:done|complete[d]?|pass(?:ed|es|ing)?|finished|implemented|closed)$/i;
const RANKS = [
  /^(?:critical|highest|urgent|blocker)$/i,
  /^(?:high|must)\b/i,
  /^(?:med|normal|should)/i,
  /^(?:low|could|nice)/i,
];
const LONGEST_CONTEXT = 6000;

interface Entry extends Story {
  node: Node;
  /** The flag that says whether the story is done, if it has one. */
  flag?: Node;
  priority: number;
}

/** Reads a `prd.json`, whose criteria are prose for the verifier. Only a writer's `addition` can add checks. */
export function prdContract(file: string, source: string, addition: string): Contract {
  const tree = new JsonTree(file, source);
  const { root } = tree;
  const { list, entries } = entriesOf(tree);
  const stories = withDependencies(entries.toSorted((a, b) => a.priority - b.priority));
  const stuck = stuckInCycle(stories.flatMap(({ id, passes, after = [] }) => (passes ? [] : { id, after })));
  if (stuck.length > 0) throw tree.refuse(list, `these stories wait for a circle of dependencies: ${listSome(stuck)}`);

  const stringField = (...names: string[]): Node | undefined => fieldOf(root, names, ({ type }) => type === 'string');
  const project = stringField('project', 'projectname', 'title', 'name');
  const description = stringField('description');
  const branch = stringField('branchname');
  const branchName = textOf(branch);
  if (branch && branchName !== '' && (!REF_PART.test(branchName) || /(?:[./]|\.lock|^HEAD|^@)$/.test(branchName)))
    throw tree.refuse(branch, 'git allows no such branch');
  const title = textOf(description).split('\n')[0] || textOf(project) || `The stories of ${file}`;
  const base = parseContract({ text: 'Every story passes.', title, trusted: true, file, addition });
  const context = clip(otherFields(root, [project, description, branch, list]).join('\n'), LONGEST_CONTEXT);
  const text = [textOf(project), textOf(description), context, `Every story of ${file} must pass.`, addition];
  return { ...base, text: text.filter(Boolean).join('\n'), stories, branch: branchName || undefined };
}

/** A dependency that is no story's id, such as a package's name, is only prose for the worker. */
function withDependencies(entries: readonly Entry[]): Story[] {
  const fold = (id: string): string => id.normalize('NFKC').trim().toLowerCase();
  const ids = new Map(entries.map(({ id }) => [fold(id), id]));
  const named = entries.map(({ node }) =>
    textOf(fieldOf(node, NAMES.after))
      .split(/[,;，、]/)
      .flatMap((name) => ids.get(fold(name)) ?? []),
  );
  const isStated = named.some(({ length }) => length > 0);
  return entries.map(({ id, title, text, passes }, index) => ({
    id,
    title,
    text,
    passes,
    after: isStated ? named[index] : undefined,
  }));
}

/** Sets the flag of each story, and changes no other character. */
export function markPassing(file: string, source: string, stories: readonly Story[]): string {
  const { entries } = entriesOf(new JsonTree(file, source));
  const edits = stories.flatMap(({ id, title }) => {
    // A story with no id of its own is known by its place, which a person may have changed meanwhile.
    const named = entries.filter((entry) => (fieldOf(entry.node, NAMES.id) ? entry.id === id : entry.title === title));
    const { node, flag } = named.find((entry) => entry.id === id) ?? named[0] ?? {};
    const first = node?.children?.[0];
    const last = node?.children?.at(-1);
    if (flag) return [{ offset: flag.offset, length: flag.length, content: 'true' }];
    if (!node || !first || !last) return [];
    const indent = /\s*$/.exec(source.slice(node.offset, first.offset))?.[0];
    return [{ offset: last.offset + last.length, length: 0, content: `,${indent}"passes": true` }];
  });
  return applyEdits(source, [...new Map(edits.map((edit) => [edit.offset, edit])).values()]);
}

function entriesOf(tree: JsonTree): { list: Node; entries: Entry[] } {
  const { root } = tree;
  const lists = fieldsOf(root).filter(({ value }) => isListOfObjects(value));
  const list = root.type === 'array' ? root : (listIn(root) ?? (lists.length === 1 ? lists[0]?.value : undefined));
  if (!list?.children?.length)
    throw tree.refuse(list ?? root, 'expected a list of stories, by itself or as `userStories`, and there is none');
  // A phase or an epic has no flag of its own, and holds the stories.
  const flatten = (node: Node): Node[] =>
    (!fieldOf(node, NAMES.done) && listIn(node)?.children?.flatMap(flatten)) || [node];
  const entries = list.children.flatMap(flatten).map((node, index) => entryOf(tree, node, index));
  const twice = entries.find(({ id }, index) => entries.findIndex((other) => other.id === id) !== index);
  if (twice) throw tree.refuse(fieldOf(twice.node, NAMES.id) ?? twice.node, 'an earlier story has the same id');
  return { list, entries };
}

function listIn(node: Node): Node | undefined {
  return fieldOf(node, NAMES.list, isListOfObjects);
}

function isListOfObjects({ type, children = [] }: Node): boolean {
  return type === 'array' && children.some((child) => child.type === 'object');
}

function entryOf(tree: JsonTree, node: Node, index: number): Entry {
  if (node.type !== 'object') throw tree.refuse(node, 'expected an object with a `title` or a `description`');
  const id = fieldOf(node, NAMES.id);
  const name = fieldOf(node, NAMES.title);
  const description = fieldOf(node, NAMES.description);
  const criteria = fieldOf(node, NAMES.criteria);
  const status = fieldOf(node, ['status']);
  const priority = fieldOf(node, ['priority']);
  const flag = fieldOf(node, NAMES.done, ({ type }) => type === 'boolean');
  const passes = fieldsOf(node).find((field) => field.name === 'passes')?.value;
  if (passes && passes.type !== 'boolean' && passes.type !== 'null') throw tree.refuse(passes, 'expected boolean');
  const title = textOf(name) || clip(textOf(description).split('\n')[0] ?? '', 120);
  if (title === '') throw tree.refuse(node, 'expected a `title` or a `description`');

  const items = criteria?.type === 'array' ? (criteria.children ?? []) : [criteria];
  const lines = [
    textOf(description) !== title && textOf(description),
    ...items
      .map(textOf)
      .filter(Boolean)
      .map((item) => `- ${item}`),
    ...otherFields(node, [id, name, description, criteria, flag, status, priority]),
  ];
  return {
    node,
    title,
    flag: flag ?? passes,
    id: textOf(id) || `${index + 1}`,
    text: lines.filter(Boolean).join('\n'),
    passes: flag ? flag.value === true : DONE.test(textOf(status)),
    priority: priority ? rankOf(tree, priority) : Number.MAX_VALUE,
  };
}

function rankOf(tree: JsonTree, priority: Node): number {
  const text = textOf(priority).normalize('NFKC');
  const rank = Number(/^p?(-?\d+(?:\.\d+)?)\b/i.exec(text)?.[1] ?? RANKS.findIndex((pattern) => pattern.test(text)));
  if (rank === -1 && text !== '-1') throw tree.refuse(priority, 'expected a number, `P1`, `high`, `medium` or `low`');
  return rank;
}

/** What the file says under names that are not known here still reaches the worker and the verifier. */
function otherFields(node: Node, known: readonly (Node | undefined)[]): string[] {
  return fieldsOf(node)
    .filter(({ value }) => !known.includes(value) && textOf(value) !== '')
    .map(({ name, value }) => `${cleanText(name)}: ${clip(textOf(value), 3000)}`);
}

/** Any value as prose. A criterion's own flag and id say nothing about what it asks for. */
function textOf(node: Node | undefined): string {
  if (!node || node.type === 'null') return '';
  if (node.type === 'array') return (node.children ?? []).map(textOf).filter(Boolean).join('; ');
  if (node.type !== 'object') return cleanText(String(node.value));
  const unsaid = [fieldOf(node, NAMES.done), fieldOf(node, ['id'])];
  const said = fieldsOf(node).filter(({ value }) => !unsaid.includes(value) && textOf(value) !== '');
  return said.map(({ name, value }) => (said.length > 1 ? `${name}: ` : '') + textOf(value)).join(', ');
}
