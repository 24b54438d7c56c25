import * as z from 'zod';
import { AGENT_VARIABLES } from '../../environment/variables.ts';
import { clipMiddle } from '../../lib/text/clip.ts';
import { keepBrowserFor } from '../../sandbox/browser/provide.ts';
import type { SandboxedCheckout } from '../../sandbox/checkout.ts';
import { describeDeadService } from '../../sandbox/processes/service.ts';
import { defineTool, type Tool, ToolError } from '../tool.ts';

/** Linux refuses an argument over 128 KB. */
const LONGEST_COMMAND = 100_000;
const USUAL_SECONDS = 120;
/** How long to wait for a background command that keeps working and opens no port. */
const STARTING_SECONDS = 30;

export const TIMEOUT = z.coerce.number().optional().describe(`Seconds, default ${USUAL_SECONDS}`);
const PARAMETERS = z.object({ command: z.string(), timeout: TIMEOUT, background: z.boolean().optional() });
const RESTART = z.boolean().optional().describe("Restart the project's running services first, to load your edits");

/** `place` is a checkout, or makes one ready when it is first needed. */
export function bashTool(place: SandboxedCheckout | (() => Promise<SandboxedCheckout>), longestSeconds: number): Tool {
  const parameters =
    typeof place !== 'function' && place.services.areDefined ? PARAMETERS.extend({ restart: RESTART }) : PARAMETERS;
  return defineTool(
    'bash',
    'Run a command in the repository root. No stdin. Use background for a server.',
    parameters,
    async ({ command, timeout, background, ...more }, { signal, limit }) => {
      if (Buffer.byteLength(command) > LONGEST_COMMAND || command.includes('\0')) {
        throw new ToolError('The command is too long or holds a NUL. Use write to make a script, then run that.');
      }
      const checkout = typeof place === 'function' ? await place() : place;
      const seconds = secondsFor(background ? timeout || STARTING_SECONDS : timeout, longestSeconds);
      if ('restart' in more && more.restart) await checkout.services.stop();
      await keepBrowserFor(command, checkout, { seconds, signal });
      const { output, exitCode, stoppedBy, deadServices, refusal } = await checkout.run(command, {
        seconds,
        signal,
        env: AGENT_VARIABLES,
        isBackground: background,
      });
      const notes = [
        exitCode === 0 && refusal,
        stoppedBy === 'time' && `[Stopped after ${seconds} seconds]`,
        stoppedBy !== 'time' && exitCode !== 0 && `[Exit code ${exitCode ?? 'none: killed'}]`,
        ...deadServices.map(describeDeadService),
      ];
      const text = [await fitOutput(output, limit, checkout), ...notes].filter(Boolean).join('\n') || '[No output]';
      return exitCode === 0 ? text : { text, hasFailed: true };
    },
  );
}

export function secondsFor(timeout: number | undefined, longest: number): number {
  return Math.min(timeout && timeout > 0 ? timeout : USUAL_SECONDS, longest);
}

/** Output in about `limit` characters. If it had to be cut, commands can read the whole. */
export async function fitOutput(output: string, limit: number, checkout: SandboxedCheckout): Promise<string> {
  const shown = clipMiddle(output, limit).trimEnd();
  return output.length > limit ? `${shown}\n[The whole output is in ${await checkout.saveLog(output)}]` : shown;
}
