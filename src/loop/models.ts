import { Halt } from '../errors/errors.ts';
import { Model } from '../model/model.ts';
import { factsAbout, type ModelFacts } from '../model/prices.ts';
import { connect, type Server } from '../model/server.ts';
import type { Settings } from '../settings/settings.ts';
import type { GoalRun } from './run.ts';

/** The worker's and the verifier's models, both spending through the lease. */
export async function openModels(run: GoalRun): Promise<{ worker: Model; verifier: Model }> {
  const { settings, apiKey, state, account, host, clock } = run;
  const server = connect(settings['base-url'], apiKey, settings.api, clock);
  checkKey(server);
  const open = async (name: string): Promise<Model> => {
    return new Model(server, account, {
      name,
      facts: await factsFor(settings, name, settings.costIsExplicit || state.goal.contract.budget.cost !== undefined),
      window: settings['context-window'],
      writesCallsAsText: settings['tool-calls'] === 'text',
      effort: settings['reasoning-effort'],
      cacheKey: `goal-${state.goal.origin}`.slice(0, 64),
      caution: (text) => state.apply({ type: 'caution_noted', text }),
      wait: (ms, message, signal) => {
        host.emit({
          type: 'warning',
          text: `The model failed (${message}). Trying again in ${Math.round(ms / 1000)} s.`,
        });
        return clock.sleep(ms, signal).catch(() => signal.throwIfAborted());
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
