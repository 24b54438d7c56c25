import { Halt } from '../lib/errors/errors.ts';
import { fetchWithin } from '../lib/net/fetch.ts';
import type { Account } from '../model/budget-guard.ts';
import { federated, type Login, storedKey } from '../model/credentials.ts';
import { Model } from '../model/model.ts';
import { factsAbout, type ModelFacts } from '../model/prices/facts.ts';
import { findListed } from '../model/prices/listing.ts';
import type { Rates } from '../model/prices/rates.ts';
import { withoutRouting } from '../model/providers.ts';
import { Server, silenceAllowed } from '../model/server.ts';
import { workspaceIdSchema } from '../settings/schema.ts';
import { SETTINGS_FILE, type Settings } from '../settings/settings.ts';
import type { GoalRun, Runtime } from './run.ts';

/** The worker's and the verifier's models, both spending through the lease. */
export async function openModels(run: GoalRun): Promise<{ worker: Model; verifier: Model }> {
  const { settings, state, account, host } = run;
  const use: ModelUse = {
    server: connect(run),
    hasCostLimit: (state.goal.granted?.cost ?? state.goal.contract.budget.cost) !== undefined,
    cacheKey: `goal-${state.goal.origin}`,
    caution: (text) => state.apply({ type: 'caution_noted', text }),
    warn: (text) => host.emit({ type: 'warning', text }),
  };
  const open = (name: string): Promise<Model> => openModel(run, account, name, use);
  const worker = await open(settings.model);
  const verifierName = settings['verifier-model'] ?? settings.model;
  return { worker, verifier: verifierName === settings.model ? worker : await open(verifierName) };
}

interface ModelUse {
  server: Server;
  /** A cost limit was stated outside the settings. */
  hasCostLimit: boolean;
  cacheKey: string;
  caution: (text: string) => void;
  warn: (text: string) => void;
}

export async function openModel(
  { settings, clock }: Runtime,
  account: Account,
  name: string,
  { server, hasCostLimit, cacheKey, caution, warn }: ModelUse,
): Promise<Model> {
  const facts = await factsFor(server, settings, name, settings.costIsExplicit || hasCostLimit);
  // The caution stays on the card once a price is set, since these calls are still not in the cost.
  if (!facts.ratesAt)
    caution(`\`${name}\` was used with no known price, so the cost limit did not cap it. ${howToPrice(name)}`);
  else if (facts.assumed) caution(assumedPriceText(name, facts.assumed.family, facts.ratesAt(0, clock.now())));
  return new Model(server, account, {
    name,
    facts,
    window: settings['context-window'],
    writesCallsAsText: settings['tool-calls'] === 'text',
    effort: settings['reasoning-effort'],
    cacheKey: cacheKey.slice(0, 64),
    now: () => clock.now(),
    caution,
    wait: (ms, message, signal) => {
      warn(`The model failed (${message}). Trying again in ${Math.round(ms / 1000)} s.`);
      return clock.sleep(ms, signal).catch(() => signal.throwIfAborted());
    },
  });
}

export function connect({ settings, login, clock }: Runtime): Server {
  const { 'base-url': url, api, oidc } = settings;
  const fetch = fetchWithin(silenceAllowed(url, clock));
  if (oidc && login.key)
    throw new Halt('invalid_settings', 'Both `api-key` and `oidc` are set. Remove the one that is not meant.');
  const workspace = settings['workspace-id'] ?? workspaceOf(login);
  const credentials =
    oidc && login.job
      ? federated({ 'workspace-id': workspace, ...oidc }, login.job, url, fetch)
      : storedKey(login.key, login.keyName, workspace);
  const server = new Server(url, api, credentials, fetch);
  if (server.provider.isHosted && credentials.isEmpty)
    throw new Halt(
      'model_auth',
      login.job
        ? 'The `api-key` input is empty. Check that the secret exists and that its name is spelt the same in the workflow.'
        : `${login.keyName} is not set.`,
    );
  return server;
}

function workspaceOf({ workspace }: Login): string | undefined {
  if (!workspace?.trim()) return undefined;
  const { data } = workspaceIdSchema.safeParse(workspace);
  if (!data) throw new Halt('invalid_settings', `\`ANTHROPIC_WORKSPACE_ID\` must be ${workspaceIdSchema.description}.`);
  return data;
}

/** A cost limit that was written down must be enforced or refused. */
export async function factsFor(
  server: Server | undefined,
  { prices = {}, 'base-url': url }: Settings,
  name: string,
  needsPrice: boolean,
): Promise<ModelFacts> {
  const statedFor = (model: string): Rates | undefined =>
    Object.entries(prices).find(([key]) => key.toLowerCase() === model.toLowerCase())?.[1];
  const stated = statedFor(name) ?? statedFor(withoutRouting(name));
  // Many servers have no list, and whatever else is wrong with one shows in the first call.
  const models = server?.provider.listsFacts ? await server.listModels().catch(() => []) : [];
  const facts = await factsAbout(name, server?.url ?? url, { stated, listed: findListed(models, name) });
  if (needsPrice && !facts.ratesAt)
    throw new Halt(
      'invalid_settings',
      `A cost limit is set, but no price is known for \`${name}\`. ${howToPrice(name)} Or drop the limit.`,
    );
  return facts;
}

export function assumedPriceText(name: string, family: string | undefined, rates: Rates): string {
  const dearest = family ? `the dearest \`${family}\` model` : 'the dearest known model';
  return `\`${name}\` has no known price, so it is counted as ${dearest}: ${ratesText(rates)} ${howToPrice(name)}`;
}

export function ratesText({ input, output }: Rates): string {
  return `$${+input.toFixed(4)} for a million tokens of input, and $${+output.toFixed(4)} for output.`;
}

export function howToPrice(name: string): string {
  const line = `prices: { ${JSON.stringify(name)}: { input: 3, output: 15 } }`;
  return `To set a price, add \`${line}\` to \`${SETTINGS_FILE}\`, with the model's own dollars per million tokens.`;
}
