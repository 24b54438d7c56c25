import { once } from 'node:events';
import { existsSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { excerptOf } from '../../ecosystems/failure-excerpt.ts';
import { quote } from '../../lib/text/shell.ts';
import type { RunOptions, SandboxedCheckout } from '../checkout.ts';
import { BROWSER_SCRIPT } from './command.ts';

/** The command starts files inside this package, so it needs this very version. */
export const PLAYWRIGHT_VERSION = '1.66.1';
const REQUEST = '.browser-wanted';
const ANSWER = '.browser-installed';
const POLL_MS = 250;

/** Prints the two paths that the command needs. The package has no dependencies, and none of its scripts runs. */
const INSTALL = `
if [ "$(playwright-core --version 2>/dev/null)" = 'Version ${PLAYWRIGHT_VERSION}' ]; then
  TOOL=$(dirname "$(realpath "$(command -v playwright-core)")")
else
  npm pack --loglevel error playwright-core@${PLAYWRIGHT_VERSION}
  mkdir -p "$TOOL"
  tar -xzf playwright-core-*.tgz -C "$TOOL" --strip-components 1 --no-same-owner
fi
node -p process.execPath
echo "$TOOL"`;

/** The browser's daemon lives as long as this does. It prints a line once the daemon is up. */
const HOLD_BROWSER = '{ ! browser tab-list && browser open; } >/dev/null 2>&1 && echo && read -r _';

export type Installation = { node: string; playwright: string } | { failure: string };

/** `installer` is a checkout that can write to the tools' folder. */
export async function installPlaywright(installer: SandboxedCheckout, limits: RunOptions): Promise<Installation> {
  const env = { TOOL: join(installer.inside.tools, 'playwright-core') };
  const options = { ...limits, env, strict: true, network: true, withSetupEnv: true, isExact: true };
  const { exitCode, output } = await installer.run(INSTALL, options);
  const [node = '', playwright = ''] = output.trimEnd().split('\n').slice(-2);
  if (exitCode === 0) return { node, playwright };
  const advice = `A maintainer can add this step before Goalkeeper's: - run: npm install --global playwright-core@${PLAYWRIGHT_VERSION}`;
  return { failure: `Playwright could not be installed. ${advice}\n${excerptOf(output)}` };
}

/**
 * Puts `browser` on the checkout's PATH. No command can write to the tools or be sure of reaching npm, so at its first use
 * it leaves a file in the temp folder and waits for the answer. Only that file's presence is read.
 */
export function offerBrowser(checkout: SandboxedCheckout, install: () => Promise<Installation>): void {
  const { folders, inside, processes } = checkout;
  const paths = {
    request: join(inside.temp, REQUEST),
    answer: join(inside.shims, ANSWER),
    state: join(inside.temp, '.browser'),
  };
  const script = `#!/usr/bin/env bash\n${assignments(paths)}${BROWSER_SCRIPT}`;
  writeFileSync(join(folders.shims, 'browser'), script, { mode: 0o755 });

  const answer = async (): Promise<void> => {
    const installation = await install().catch((error: unknown) => ({ failure: String(error) }));
    const path = join(folders.shims, ANSWER);
    writeFileSync(`${path}.part`, assignments({ failure: '', ...installation }));
    renameSync(`${path}.part`, path);
  };
  const timer = setInterval(() => {
    if (!existsSync(join(folders.temp, REQUEST))) return;
    clearInterval(timer);
    // The checkout may be deleted meanwhile.
    answer().catch(() => {});
  }, POLL_MS).unref();
  processes.own('checkout', async () => clearInterval(timer));
}

/**
 * A browser ends with the command that starts it. If `command` is about to open a page, this starts one first that lives
 * until the turn ends. Should that fail, the command tries for itself and says why.
 */
export async function keepBrowserFor(command: string, checkout: SandboxedCheckout, limits: RunOptions): Promise<void> {
  if (!/\bbrowser\s+open\b/.test(command)) return;
  const holder = await checkout.processes.start(['bash', '-c', HOLD_BROWSER], { scope: 'turn', isPiped: true });
  const timeout = sleep(limits.seconds * 1000, undefined, { signal: limits.signal, ref: false });
  await Promise.race([holder.exited, holder.stdout && once(holder.stdout, 'data'), timeout]);
}

function assignments(values: Record<string, string>): string {
  const lines = Object.entries(values).map(([name, value]) => `${name}=${quote(value)}\n`);
  return lines.join('');
}
