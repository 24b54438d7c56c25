import { excerptOf } from '../../ecosystems/failure-excerpt.ts';
import { matcher } from '../../ecosystems/rules.ts';
import type { SetupFailure } from '../../goal/state/checks.ts';
import { Halt } from '../../lib/errors/errors.ts';
import type { CheckoutResult } from '../../sandbox/checkout.ts';
import { describeEnding } from '../../sandbox/shell.ts';

export const isStaleLock = matcher(({ output }) => output?.staleLock);
export const NO_LOGIN =
  /\bE40[13]\b|ENEEDAUTH|\b401\b.{0,40}Unauthorized|\b403\b.{0,40}Forbidden|Authentication failed|could not read Username|Permission denied \(publickey/i;
export const NO_NETWORK =
  /ENOTFOUND|EAI_AGAIN|ETIMEDOUT|ENETUNREACH|Could not (?:resolve|reach) host|Unknown host |php_network_getaddresses|failure in name resolution|Name or service not known|no such host|Network is unreachable|UnknownHostException|dns error|ECONNREFUSED(?! (?:127\.0\.0\.1|::1):(?!9\b))|Failed to connect to|Failed to establish a new connection/i;

type FailedCommand = Pick<CheckoutResult, 'output' | 'exitCode' | 'stoppedBy' | 'allowingLine' | 'refusal'>;

/** A failure with the facts that only the run that met it needs. */
export interface FailedSetup extends SetupFailure, Pick<FailedCommand, 'stoppedBy' | 'allowingLine'> {
  /** The command printed nothing. */
  isSilent?: true;
  wasRefusedHost?: true;
  lacksForkDependency?: true;
}

export function failedSetup(stage: 'setup' | 'service', command: string, result: FailedCommand): FailedSetup {
  const { stoppedBy, allowingLine } = result;
  const excerpt = excerptOf(result.output);
  const output = `${excerpt}\n${describeEnding(result)}`.trim();
  const isSilent = excerpt.trim() === '' || undefined;
  const wasRefusedHost = result.refusal !== undefined || undefined;
  return { stage, command, output, stoppedBy, allowingLine, isSilent, wasRefusedHost };
}

/** That a fork's new dependency is out of reach says nothing about its change, so the proof stops with no verdict. */
export function refuseForkDependency(failure: FailedSetup | undefined): void {
  if (!failure?.lacksForkDependency) return;
  throw new Halt(
    'setup_failed',
    "The dependencies differ from the base's, and a fork's code gets no network, so a new one cannot be installed. Add it to the base branch, and have the fork merge that.",
    failure.output,
    'Then give a new command: `/goal set: <objective>`.',
  );
}

/** If no command can put the failure right, says why and names the setting that can. */
export function outOfReach({ output, stoppedBy, allowingLine }: FailedSetup): string | undefined {
  if (allowingLine)
    return `It asked for a host that is not allowed. To allow it, put \`${allowingLine}\` in \`.github/goal.yml\`.`;
  if (stoppedBy && stoppedBy !== 'time') return 'It needs more than the machine, or `command-limits`, gives a command.';
  if (NO_LOGIN.test(output))
    return 'It has no credentials. Log in to the registry in an earlier step, and name the variable of its token under `setup-env`.';
  if (NO_NETWORK.test(output))
    return 'It cannot reach the network. Give the job its proxy in `https_proxy`, or point `setup` at a mirror that it can reach.';
  return stoppedBy && 'It takes longer than `check-minutes` allows.';
}
