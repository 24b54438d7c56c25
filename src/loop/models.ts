import { setTimeout as sleep } from 'node:timers/promises';
import { availableTo } from '../budget/limits.ts';
import { Halt } from '../errors/errors.ts';
import type { Account } from '../model/budget-guard.ts';
import { Model } from '../model/model.ts';
import { factsAbout, type ModelFacts } from '../model/prices.ts';
import { connect, type Server } from '../model/server.ts';
import type { Settings } from '../settings/settings.ts';
import type { Run } from './run.ts';

/** The worker's and the verifier's models, both spending through the lease. */
export async function openModels({
  settings,
  apiKey,
  holding,
  host,
}: Run): Promise<{ worker: Model; verifier: Model }> {
  const server = connect(settings['base-url'], apiKey, settings.api);
  checkKey(server);
  const account: Account = {
    calls: holding.calls,
    available: (role) => availableTo(role, holding.goal),
    reserve: (worstCase) => holding.reserve(worstCase),
    charge: (spend) => holding.settle(spend),
  };
  const open = async (name: string): Promise<Model> => {
    return new Model(server, account, {
      name,
      facts: await factsFor(settings, name, settings.costIsExplicit || holding.goal.contract.budget.cost !== undefined),
      window: settings['context-window'],
      effort: settings['reasoning-effort'],
      cacheKey: `goal-${holding.goal.origin}`.slice(0, 64),
      wait: (ms, message, signal) => {
        host.emit({
          type: 'warning',
          text: `The model failed (${message}). Trying again in ${Math.round(ms / 1000)} s.`,
        });
        return sleep(ms, undefined, { signal }).catch(() => signal.throwIfAborted());
      },
    });
  };
  const worker = await open(settings.model);
  const verifierName = settings['verifier-model'] ?? settings.model;
  return { worker, verifier: verifierName === settings.model ? worker : await open(verifierName) };
}

export function checkKey({ dialect, hasKey }: Server): void {
  if (dialect.isOpenAI && !hasKey)
    throw new Halt(
      'model_auth',
      'The `api-key` input is empty. Check that the secret exists and that its name is spelt the same in the workflow.',
    );
}

/** A cost limit that was written down must be enforced or refused. */
export async function factsFor(settings: Settings, name: string, needsPrice: boolean): Promise<ModelFacts> {
  const stated = Object.entries(settings.prices ?? {}).find(([key]) => key.toLowerCase() === name.toLowerCase())?.[1];
  const facts = await factsAbout(name, settings['base-url'], stated);
  if (needsPrice && !facts.ratesAt)
    throw new Halt(
      'invalid_settings',
      `A cost limit is set, but no price is known for \`${name}\`. Add it under \`prices\` in \`.github/goal.yml\`, or drop the limit.`,
    );
  return facts;
}
