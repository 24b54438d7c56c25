import * as z from 'zod';
import type { SandboxedCheckout } from '../../sandbox/checkout.ts';
import { defineTool, type Tool } from '../tool.ts';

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
