import * as z from 'zod';
import type { SandboxedCheckout } from '../../sandbox/checkout.ts';
import { clipMiddle } from '../../text/clip.ts';
import { defineTool, type Tool, ToolError } from '../tool.ts';

const USUAL_SECONDS = 120;
/** Linux refuses an argument over 128 KB. */
const LONGEST_COMMAND = 100_000;

export function bashTool(checkout: SandboxedCheckout, longestSeconds: number): Tool {
  return defineTool(
    'bash',
    'Run a command in the repository root. No stdin; background processes end with it.',
    z.object({
      command: z.string(),
      timeout: z.coerce.number().optional().describe(`Seconds, default ${USUAL_SECONDS}`),
    }),
    async ({ command, timeout }, { signal, limit }) => {
      if (Buffer.byteLength(command) > LONGEST_COMMAND || command.includes('\0')) {
        throw new ToolError('The command is too long or holds a NUL. Use write to make a script, then run that.');
      }
      const seconds = Math.min(timeout && timeout > 0 ? timeout : USUAL_SECONDS, longestSeconds);
      const { output, exitCode, timedOut } = await checkout.run(command, { seconds, signal });
      const notes = [
        ...(output.length > limit ? [`[The whole output is in ${await checkout.saveLog(output)}]`] : []),
        ...(timedOut
          ? [`[Stopped after ${seconds} seconds]`]
          : exitCode === 0
            ? []
            : [`[Exit code ${exitCode ?? 'none: killed'}]`]),
      ];
      return [clipMiddle(output, limit).trimEnd(), ...notes].filter(Boolean).join('\n') || '[No output]';
    },
  );
}
