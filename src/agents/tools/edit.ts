import { isUtf8 } from 'node:buffer';
import { closest } from 'fastest-levenshtein';
import * as z from 'zod';
import type { SandboxedCheckout } from '../../sandbox/checkout.ts';
import { defineTool, type Tool, ToolError } from '../tool.ts';

/** Characters that a model tends to swap for one another when it quotes a file. */
const LOOK_ALIKES = ["'‘’", '"“”', '-‐‑–—', ' \u00a0\u202f'];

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
  let spans = occurrences(text, old);
  if (spans.length === 0)
    spans = [...text.matchAll(forgiving(old))].map(({ index, 0: match }) => [index, index + match.length]);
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

/** Saves the read that would follow a miss, which a small model tends to skip. */
function nearestLines(text: string, old: string): string {
  const lines = text.trimEnd().split(/\r?\n/);
  const gist = (line: string): string => line.trim().slice(0, 100);
  const gists = lines.map(gist);
  const at = gists.indexOf(closest(gist(old.trim().replace(/\n.*/s, '')), gists));
  return lines.slice(Math.max(0, at - 3), at + 5).join('\n');
}

function occurrences(text: string, part: string): [number, number][] {
  const spans: [number, number][] = [];
  for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + 1)) spans.push([at, at + part.length]);
  return spans;
}

function forgiving(old: string): RegExp {
  const character = (wanted: string): string => {
    const group = LOOK_ALIKES.find((members) => members.includes(wanted));
    return group ? `[${group}]` : RegExp.escape(wanted);
  };
  const lines = old.split(/[ \t]*\r?\n/).map((line) => Array.from(line, character).join(''));
  return new RegExp(lines.join('[ \\t]*\\r?\\n'), 'g');
}
