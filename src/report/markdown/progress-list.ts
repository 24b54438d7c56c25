import { longestObjective } from '../../goal/state/steps.ts';
import { code, inline } from '../../lib/markdown/escape.ts';
import { type Block, list, titled } from '../../lib/markdown/layout.ts';
import type { ProgressList } from '../../loop/modes/mode.ts';
import type { Site } from './site.ts';

/** GitHub draws no larger graph than this. */
const MOST_EDGES = 400;
/** A row may name the rows that it comes after, in this many more characters. */
const AFTER = 110;

/** The rows have icons, and not check boxes, which a click could change. */
export function progressList(progress: ProgressList | undefined, site: Site): Block {
  if (!progress) return undefined;
  const { title, rows, more = 0 } = progress;
  const lines = rows.map(({ icon, id, text, run = '' }) => {
    const log = /^\d+$/.test(run) && `[Log](${site.url}/actions/runs/${run})`;
    const words = inline(text, longestObjective(rows.length) + AFTER);
    return [inline(icon), id && code(id), words, log].filter(Boolean).join(' ');
  });
  return titled(inline(title), list([...lines, more > 0 && `And ${more} more.`], 100), graph(progress));
}

/** Only letters and digits of an id get into the graph, so no text can become a part of it. */
function graph({ rows }: ProgressList): Block {
  const nodeOf = (id: string | undefined): string => `s${rows.findIndex((row) => row.id === id) + 1}`;
  const edges = rows.flatMap(({ id, after = [] }) => after.map((earlier) => `${nodeOf(earlier)} --> ${nodeOf(id)}`));
  if (edges.length === 0 || edges.length > MOST_EDGES) return undefined;
  const nodes = rows.map(({ icon, id = '' }) => `${nodeOf(id)}["${icon} ${id.replace(/[^\p{L}\p{N}.-]+/gu, ' ')}"]`);
  return ['```mermaid', 'flowchart LR', ...nodes, ...edges, '```'].join('\n');
}
