import { Halt } from '../lib/errors/errors.ts';
import type { ModelRole } from '../model/credentials.ts';
import { makerOf, providerAt } from '../model/providers.ts';
import type { Settings } from '../settings/settings.ts';
import type { Runtime } from './run.ts';

/** The roles that have a model named for them. */
export function rolesIn(settings: Settings): ModelRole[] {
  return ['worker', ...(['stronger', 'verifier'] as const).filter((role) => settings[`${role}-model`])];
}

/**
 * The runtime as it would be if the role's model were the only one. What a role does not set for itself comes from an
 * earlier role at the same address, and never from one at another, so a key goes only to its own server.
 */
export function runtimeAs(role: ModelRole, runtime: Runtime): Runtime {
  if (role === 'worker') return runtime;
  const { settings, login } = runtime;
  const previous = role === 'verifier' ? runtimeAs('stronger', runtime) : runtime;
  const model = settings[`${role}-model`];
  if (!model) return previous;

  const known = settings[`${role}-base-url`] ?? makersServer(model, settings['base-url']);
  const url = known ?? settings['base-url'];
  const own = { ...login, ...login.keyFor(role, url), prefix: `${role}-` };
  const oidc = settings[`${role}-oidc`];
  const hasOwnLogin = own.key !== undefined || oidc !== undefined;
  if (hasOwnLogin && !known)
    throw new Halt(
      'invalid_settings',
      `\`${role}-model\` has a login of its own, so it needs \`${role}-base-url\` to say which server that is for.`,
    );
  const neighbour = [runtime, previous].find((other) => isSameAddress(other.settings['base-url'], url));
  const shared = neighbour?.settings;
  const lender = hasOwnLogin ? undefined : neighbour;
  return {
    ...runtime,
    login: lender?.login ?? own,
    settings: {
      ...settings,
      model,
      'base-url': url,
      oidc: oidc ?? lender?.settings.oidc,
      'workspace-id': settings[`${role}-workspace-id`] ?? lender?.settings['workspace-id'],
      api: settings[`${role}-api`] ?? shared?.api ?? 'auto',
      'tool-calls': shared?.['tool-calls'] ?? 'native',
      'context-window': settings[`${role}-context-window`] ?? shared?.['context-window'],
      'reasoning-effort': settings[`${role}-reasoning-effort`] ?? shared?.['reasoning-effort'],
    },
  };
}

/** Between OpenAI and Anthropic, a model's name says where it is. Any other server may have models of every name. */
function makersServer(model: string, firstUrl: string): string | undefined {
  const maker = makerOf(model);
  const { name } = providerAt(firstUrl);
  if (!maker || (name !== 'OpenAI' && name !== 'Anthropic')) return undefined;
  return providerAt(maker).name === name ? firstUrl : maker;
}

export function isSameAddress(one: string, other: string): boolean {
  return one.replace(/\/+$/, '') === other.replace(/\/+$/, '');
}
