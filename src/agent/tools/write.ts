import * as z from 'zod';
import type { Room } from '../../workspace/room.ts';
import { defineTool, type Tool } from '../tool.ts';

export function writeTool(room: Room): Tool {
  return defineTool(
    'write',
    'Create or replace a file.',
    z.object({ path: z.string(), content: z.string() }),
    async ({ path, content }) => {
      await room.writeFile(path, content);
      return `Wrote ${path}`;
    },
  );
}
