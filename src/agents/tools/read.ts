import * as z from 'zod';
import { describeImage, readImage, UNFIT } from '../../goal/state/images/image-file.ts';
import { clip } from '../../lib/text/clip.ts';
import type { SandboxedCheckout } from '../../sandbox/checkout.ts';
import { defineTool, type Tool, ToolError, type ToolResult } from '../tool.ts';

const MOST_LINES = 2000;
/** A small model asks for a line or two, and then edits what it has not seen. */
const FEWEST_LINES = 20;

export function readTool(checkout: Pick<SandboxedCheckout, 'readFile'>): Tool {
  return defineTool(
    'read',
    'Read a text file, or look at an image.',
    z.object({
      path: z.string(),
      offset: z.coerce.number().optional().describe('First line, from 1'),
      limit: z.coerce.number().optional().describe('Lines'),
    }),
    async ({ path, offset = 1, limit = MOST_LINES }, context) => {
      const bytes = await checkout.readFile(path);
      if (bytes.includes(0)) return asImage(path, bytes);
      if (bytes.length === 0) return '[Empty file]';
      const lines = new TextDecoder()
        .decode(bytes)
        .replace(/\r?\n$/, '')
        .split(/\r?\n/);
      const first = Math.max(1, Math.floor(offset));
      if (first > lines.length) throw new ToolError(`${path} has only ${lines.length} lines.`);

      const wanted = limit >= 1 ? Math.max(limit, FEWEST_LINES) : MOST_LINES;
      const shown: string[] = [];
      let size = 0;
      for (const line of lines.slice(first - 1, first - 1 + wanted)) {
        size += line.length + 1;
        if (size > context.limit && shown.length > 0) break;
        shown.push(
          line.length > context.limit ? `${clip(line, context.limit)} [Line cut; use bash for the rest]` : line,
        );
      }
      const last = first + shown.length - 1;
      if (last < lines.length) shown.push(`[Lines ${first}-${last} of ${lines.length}. Go on with offset ${last + 1}]`);
      return shown.join('\n');
    },
  );
}

function asImage(path: string, bytes: Buffer): ToolResult {
  const file = readImage(bytes);
  if (file === 'format') throw new ToolError(`${path} is binary (${bytes.length} bytes), and ${UNFIT.format}.`);
  if (file === 'size') throw new ToolError(`${path} is ${UNFIT.size}. Make a smaller copy in the temp folder.`);
  return { text: describeImage(file), images: [file.image] };
}
