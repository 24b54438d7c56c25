import * as z from 'zod';
import { clipMiddle } from '../../lib/text/clip.ts';
import type { SandboxedCheckout } from '../../sandbox/checkout.ts';

const USUAL_SECONDS = 120;

export const TIMEOUT = z.coerce.number().optional().describe(`Seconds, default ${USUAL_SECONDS}`);

export function secondsFor(timeout: number | undefined, longest: number): number {
  return Math.min(timeout && timeout > 0 ? timeout : USUAL_SECONDS, longest);
}

/** Output in about `limit` characters. If it had to be cut, commands can read the whole. */
export async function fitOutput(output: string, limit: number, checkout: SandboxedCheckout): Promise<string> {
  const shown = clipMiddle(output, limit).trimEnd();
  return output.length > limit ? `${shown}\n[The whole output is in ${await checkout.saveLog(output)}]` : shown;
}
