import { isUtf8 } from 'node:buffer';
import { closest } from 'fastest-levenshtein';
import * as z from 'zod';
import type { SandboxedCheckout } from '../../sandbox/checkout.ts';
import { defineTool, type Tool, ToolError } from '../tool.ts';

type Span = [start: number, end: number];

/** Characters that a model tends to swap for one another when it quotes a file. */
const LOOK_ALIKES = ["'‘’", '"“”', '-‐‑–—', ' \u00a0\u202f'];

export function writeTool(checkout: SandboxedCheckout): Tool {
  return defineTool(
    'write',
    'Create or replace a file.',
    z.object({ path: z.string(), content: z.string() }),
    async ({ path, content }) => {
      await checkout.writeFile(path, content);
      return `Wrote ${path}`;
    },
  );
}

export function editTool(checkout: SandboxedCheckout): Tool {
  return defineTool(
    'edit',
    'Replace text that occurs exactly once in a file.',
    z.object({ path: z.string(), old: z.string(), new: z.string() }),
    async ({ path, old, new: replacement }) => {
      const bytes = await checkout.readFile(path);
      if (!isUtf8(bytes)) throw new ToolError(`${path} is not UTF-8, and editing it here would damage it. Use bash.`);
      await checkout.writeFile(path, replaceOnce(bytes.toString(), old, replacement));
      return `Edited ${path}`;
    },
  );
}

/** Changes the matched span only, so the file keeps its BOM, its line endings and its typography. */
export function replaceOnce(text: string, old: string, replacement: string): string {
  if (old === '') throw new ToolError('old is empty. To create a file, use write.');
  if (old === replacement) throw new ToolError('old and new are the same.');
  const exact = findExactly(text, old);
  const spans = exact.length > 0 ? exact : findLoosely(text, old);
  const [span] = spans;
  if (!span)
    throw new ToolError(
      `old was not found, so nothing changed. Copy it exactly. The nearest lines are:\n${nearestLines(text, old)}`,
    );
  if (spans.length > 1) throw new ToolError(`old occurs ${spans.length} times. Include more of the lines around it.`);
  const usesCrlf = /^[^\n]*\r\n/.test(text);
  const start = usesCrlf && text[span[0]] === '\n' && text[span[0] - 1] === '\r' ? span[0] - 1 : span[0];
  return text.slice(0, start) + (usesCrlf ? replacement.replace(/\r?\n/g, '\r\n') : replacement) + text.slice(span[1]);
}

/** The lines around the likeliest match, which save the model a read after a miss. */
function nearestLines(text: string, old: string): string {
  const lines = text.trimEnd().split(/\r?\n/);
  const gist = (line: string): string => line.trim().slice(0, 100);
  const gists = lines.map(gist);
  const at = gists.indexOf(closest(gist(old.trim().replace(/\n.*/s, '')), gists));
  return lines.slice(Math.max(0, at - 3), at + 5).join('\n');
}

function findExactly(text: string, part: string): Span[] {
  const spans: Span[] = [];
  for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + 1)) spans.push([at, at + part.length]);
  return spans;
}

/** Forgives look-alikes, line endings and trailing spaces. */
function findLoosely(text: string, part: string): Span[] {
  const character = (wanted: string): string => {
    const group = LOOK_ALIKES.find((members) => members.includes(wanted));
    return group ? `[${group}]` : RegExp.escape(wanted);
  };
  const lines = part.split(/[ \t]*\r?\n/).map((line) => Array.from(line, character).join(''));
  const pattern = new RegExp(lines.join('[ \\t]*\\r?\\n'), 'g');
  return [...text.matchAll(pattern)].map((match) => [match.index, match.index + match[0].length]);
}
