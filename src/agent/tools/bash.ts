import * as z from 'zod';
import { AGENT_VARIABLES } from '../../environment/variables.ts';
import type { SandboxedCheckout } from '../../sandbox/checkout.ts';
import { describeDeadService } from '../../sandbox/services/services.ts';
import { clipMiddle } from '../../text/clip.ts';
import { defineTool, type Tool, ToolError } from '../tool.ts';

const USUAL_SECONDS = 120;
/** Linux refuses an argument over 128 KB. */
const LONGEST_COMMAND = 100_000;

const PARAMETERS = z.object({
  command: z.string(),
  timeout: z.coerce.number().optional().describe(`Seconds, default ${USUAL_SECONDS}`),
});
const RESTART = z.boolean().optional().describe("Restart the project's running services first, to load your edits");

/** `place` is a checkout, or makes one ready when it is first needed. */
export function bashTool(place: SandboxedCheckout | (() => Promise<SandboxedCheckout>), longestSeconds: number): Tool {
  const parameters =
    typeof place !== 'function' && place.services.areDefined ? PARAMETERS.extend({ restart: RESTART }) : PARAMETERS;
  return defineTool(
    'bash',
    'Run a command in the repository root. No stdin; background processes end with it.',
    parameters,
    async ({ command, timeout, ...more }, { signal, limit }) => {
      if (Buffer.byteLength(command) > LONGEST_COMMAND || command.includes('\0')) {
        throw new ToolError('The command is too long or holds a NUL. Use write to make a script, then run that.');
      }
      const checkout = typeof place === 'function' ? await place() : place;
      const seconds = Math.min(timeout && timeout > 0 ? timeout : USUAL_SECONDS, longestSeconds);
      if ('restart' in more && more.restart) await checkout.services.stop();
      const { output, exitCode, timedOut, deadServices } = await checkout.run(command, {
        seconds,
        signal,
        env: AGENT_VARIABLES,
      });
      const notes = [
        ...(output.length > limit ? [`[The whole output is in ${await checkout.saveLog(output)}]`] : []),
        ...(timedOut
          ? [`[Stopped after ${seconds} seconds]`]
          : exitCode === 0
            ? []
            : [`[Exit code ${exitCode ?? 'none: killed'}]`]),
        ...deadServices.map(describeDeadService),
      ];
      return [clipMiddle(output, limit).trimEnd(), ...notes].filter(Boolean).join('\n') || '[No output]';
    },
  );
}
