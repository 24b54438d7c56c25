import type { Conditions, Goal } from '../goal/state/goal.ts';
import { presentTakeover } from '../goal/state/takeover.ts';
import { Halt } from '../lib/errors/errors.ts';
import { fetchWithin } from '../lib/net/fetch.ts';
import type { Account } from '../model/budget-guard.ts';
import { federated, type Login, type ModelRole, storedKey } from '../model/credentials.ts';
import { Model } from '../model/model.ts';
import { factsAbout, type ModelFacts } from '../model/prices/facts.ts';
import { findListed } from '../model/prices/listing.ts';
import type { Rates } from '../model/prices/rates.ts';
import { requireUsable } from '../model/probe.ts';
import { withoutRouting } from '../model/providers.ts';
import { Server, silenceAllowed } from '../model/server.ts';
import { workspaceIdSchema } from '../settings/schema.ts';
import { SETTINGS_FILE, type Settings } from '../settings/settings.ts';
import { runtimeAs } from './model-roles.ts';
import type { GoalRun, Runtime } from './run.ts';

/** A usual review, in tokens of input and of output. */
const REVIEW = [50_000, 10_000] as const;

/** Triage, the work and side questions share each role's connection, so that a run logs in once. */
const servers = new WeakMap<Login, Partial<Record<ModelRole, Server>>>();

export interface Models {
  worker: Model;
  stronger?: Model;
  verifier: Model;
}

/** The goal's models, all spending through the lease. Unless a verifier is named, the strongest verifies. */
export async function openModels(run: GoalRun, account: Account = run.account): Promise<Models> {
  const { settings, state, host, login } = run;
  const connected = servers.get(login) ?? {};
  servers.set(login, connected);
  const open = (role: ModelRole): Promise<Model> => {
    const own = runtimeAs(role, run);
    return openModel(own, account, own.settings.model, {
      server: (connected[role] ??= connect(own)),
      hasCostLimit: (state.goal.granted?.cost ?? state.goal.contract.budget.cost) !== undefined,
      cacheKey: `goal-${state.goal.origin}`,
      caution: (text) => state.apply({ type: 'caution_noted', text }),
      warn: (text) => host.emit({ type: 'warning', text }),
    });
  };
  const worker = await open('worker');
  const stronger = settings['stronger-model'] ? await open('stronger') : undefined;
  return { worker, stronger, verifier: settings['verifier-model'] ? await open('verifier') : (stronger ?? worker) };
}

/** Finds a wrong key or name of the models that are needed late, before any work is paid for. */
export async function requireLaterModels(
  { worker, stronger = worker, verifier }: Models,
  signal: AbortSignal,
): Promise<void> {
  for (const model of new Set([stronger, verifier])) if (model !== worker) await requireUsable(model, signal);
}

/** The model whose turn it is. */
export function workerOf(goal: Goal, { worker, stronger }: Models): Model {
  return (presentTakeover(goal) && stronger) ?? worker;
}

/** What the goal's conditions say of its models. */
export function conditionsOf(goal: Goal, models: Models): Pick<Conditions, 'model' | 'priced'> & Partial<Conditions> {
  const { worker, stronger, verifier } = models;
  const { name: model, window } = workerOf(goal, models);
  return {
    model,
    window,
    priced: [worker, stronger, verifier].some((one) => one?.guard.isPriced),
    stronger: stronger?.name,
    ...((stronger ?? verifier.name !== worker.name) && {
      verifier: verifier.name,
      reviewCost: verifier.guard.costOf(...REVIEW),
    }),
  };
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
  const oidcName = `\`${login.prefix ?? ''}oidc\``;
  if (oidc && login.key)
    throw new Halt(
      'invalid_settings',
      `Both ${login.keyName} and ${oidcName} are set. Remove the one that is not meant.`,
    );
  const workspace = settings['workspace-id'] ?? workspaceOf(login);
  const credentials =
    oidc && login.job
      ? federated({ 'workspace-id': workspace, ...oidc }, login.job, url, fetch, oidcName)
      : storedKey(login.key, login.keyName, workspace);
  const server = new Server(url, api, credentials, fetch);
  if (server.provider.isHosted && credentials.isEmpty)
    throw new Halt(
      'model_auth',
      login.job
        ? `The ${login.keyName} input is empty. Check that the secret exists and that its name is spelt the same in the workflow.`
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
