import { type Check, checkLabel } from '../contract/check.ts';
import type { Contract } from '../contract/contract.ts';
import { type Plan } from '../goal/evidence.ts';
import type { SandboxedCheckout } from '../sandbox/checkout.ts';
import { SETTINGS_FILE, type Settings } from '../settings/settings.ts';
import type { Detected } from './detect.ts';

/** Joins the goal's text with the settings and with what the repository shows. `checkout` has had its `setup`. */
export async function makePlan(
  contract: Contract | undefined,
  settings: Settings,
  detected: Detected,
  checkout: SandboxedCheckout,
): Promise<Plan> {
  const stated: Check[] = [];
  for (const { ifInstalled, ...check } of contract?.checks ?? []) {
    const program = check.command.split(/\s+/).find((word) => !word.includes('=')) ?? '';
    if (!ifInstalled || (await checkout.isInstalled(program))) stated.push(check);
  }
  const own = settings.checks ?? detected.checks;
  const checks = [...own.map((command) => ({ command })), ...stated];
  return {
    checks: [...new Map(checks.map((check) => [checkLabel(check), check])).values()],
    detected: !settings.checks && own.length > 0,
    protect: [
      ...new Set([
        '.github/workflows/**',
        SETTINGS_FILE,
        ...(contract?.file ? [contract.file] : []),
        ...settings.protect,
        ...(contract?.protect ?? []),
      ]),
    ],
    prd: contract?.stories && contract.file,
    mayChange: [...settings['may-change'], ...(contract?.mayChange ?? [])],
  };
}

export function setupScript({ setup }: Settings, detected: Detected): string {
  return setup?.toLowerCase() === 'none' ? '' : (setup ?? detected.setup);
}
