import {
  applyEdits,
  findNodeAtLocation,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from 'jsonc-parser';
import * as z from 'zod';
import { toDotPath } from 'zod/v4/core';
import { type Contract, parseContract } from '../contract/contract.ts';
import { InputError } from '../errors/errors.ts';
import { REF_PART } from '../text/branch-name.ts';
import { cleanText } from '../text/markdown.ts';

const words = z.string().transform(cleanText);
const storySchema = z.object({
  id: z.union([z.number(), words.pipe(z.string().min(1))], 'expected text or a number').transform(String),
  title: words.pipe(z.string().min(1)),
  description: words.nullish(),
  acceptanceCriteria: z.array(words).nullish(),
  priority: z.number().nullish(),
  passes: z.boolean().nullish(),
  notes: words.nullish(),
});
const prdSchema = z.object({
  project: words.nullish(),
  description: words.nullish(),
  branchName: words
    .refine(
      (name) => name === '' || (REF_PART.test(name) && !/(?:[./]|\.lock|^HEAD|^@)$/.test(name)),
      'git allows no such branch',
    )
    .nullish(),
  userStories: z.array(storySchema).min(1),
});

/** Reads Ralph's `prd.json`. Its criteria are prose for the verifier, so only a writer's `addition` can add checks. */
export function prdContract(file: string, source: string, addition: string): Contract {
  const refuse = (offset: number, fault: string): InputError => {
    const lines = source.slice(0, offset).split('\n');
    return new InputError(`\`${file}\`, line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}: ${fault}.`);
  };
  const errors: ParseError[] = [];
  const tree = treeOf(source, errors);
  const [syntax] = errors;
  if (syntax || !tree)
    throw refuse(
      syntax?.offset ?? 0,
      printParseErrorCode(syntax?.error ?? 4)
        .replace(/\B[A-Z]/g, ' $&')
        .toLowerCase(),
    );

  const { data: prd, error } = prdSchema.safeParse(getNodeValue(tree));
  const refuseAt = (path: readonly PropertyKey[], fault: string): InputError =>
    refuse(nearestNode(tree, path).offset, `\`${toDotPath(path) || 'the file'}\`: ${fault}`);
  if (!prd)
    throw refuseAt(
      error.issues[0]?.path ?? [],
      error.issues[0]?.message.replace(/^Invalid input: /, '').replace('received undefined', 'and it is missing') ?? '',
    );
  const ids = prd.userStories.map(({ id }) => id);
  const twice = ids.findIndex((id, index) => ids.indexOf(id) !== index);
  if (twice >= 0) throw refuseAt(['userStories', twice, 'id'], 'an earlier story has the same id');

  const stories = prd.userStories
    .toSorted((a, b) => (a.priority ?? Number.MAX_VALUE) - (b.priority ?? Number.MAX_VALUE))
    .map(({ id, title, description, acceptanceCriteria, notes, passes }) => {
      const lines = [
        description,
        ...(acceptanceCriteria ?? []).map((criterion) => `- ${criterion}`),
        notes && `Notes: ${notes}`,
      ];
      return { id, title, text: lines.filter(Boolean).join('\n'), passes: passes ?? false };
    });
  const title = prd.description?.split('\n')[0] || prd.project || `The stories of ${file}`;
  const base = parseContract({ text: 'Every story passes.', title, trusted: true, file, addition });
  const text = [prd.project, prd.description, `Every story of ${file} must pass.`, addition].filter(Boolean).join('\n');
  return { ...base, text, stories, branch: prd.branchName || undefined };
}

/** Sets `passes` for the stories, and changes no other character. */
export function markPassing(source: string, ids: readonly string[]): string {
  const tree = treeOf(source, []);
  const stories = (tree && findNodeAtLocation(tree, ['userStories'])?.children) ?? [];
  const edits = stories.flatMap((story) => {
    const [id, passes] = [findNodeAtLocation(story, ['id']), findNodeAtLocation(story, ['passes'])];
    const [first, last] = [story.children?.[0], story.children?.at(-1)];
    if (!first || !last || !ids.includes(cleanText(String(id?.value)))) return [];
    if (passes) return [{ offset: passes.offset, length: passes.length, content: 'true' }];
    const indent = /\s*$/.exec(source.slice(story.offset, first.offset))?.[0];
    return [{ offset: last.offset + last.length, length: 0, content: `,${indent}"passes": true` }];
  });
  return applyEdits(source, edits);
}

/** A space takes the place of a byte order mark, so that offsets stay true. */
function treeOf(source: string, errors: ParseError[]): Node | undefined {
  return parseTree(source.replace(/^\ufeff/, ' '), errors, { allowTrailingComma: true });
}

function nearestNode(tree: Node, path: readonly PropertyKey[]): Node {
  return findNodeAtLocation(tree, path as (string | number)[]) ?? nearestNode(tree, path.slice(0, -1));
}
