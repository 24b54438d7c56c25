import { Halt, isOverBudget, messageOf } from '../lib/errors/errors.ts';
import { nearest } from '../lib/text/nearest.ts';
import { Conversation } from './conversation.ts';
import { classify, haltFor } from './faults.ts';
import type { Model } from './model.ts';
import { findListed, type ListedModel } from './prices/listing.ts';
import { withoutRouting } from './providers.ts';
import type { Server } from './server.ts';

/** How OpenAI refuses its list to a valid key that is restricted to model calls. */
const MAY_NOT_LIST = /\bapi\.model\.read\b/;

/** Tests the key and the model's name with requests that are free. Returns what stays in doubt. */
export async function probeModel(server: Server, name: string): Promise<string | undefined> {
  let listed: ListedModel[] = [];
  try {
    await server.testKey();
    listed = await server.listModels();
  } catch (error) {
    if (error instanceof Halt) throw error;
    const fault = classify(error);
    if (MAY_NOT_LIST.test(fault.message))
      return `the server knows the key, which may not list models, so \`${name}\` cannot be tested without spending.`;
    if (fault.kind !== 'unknown_model') throw haltFor(fault, server, name, 1);
  }
  const ids = listed.map(({ names: [id = ''] }) => id);
  if (ids.length === 0)
    return 'the server lists no models, so neither can be tested without spending. Check that `base-url` ends as its manual says, often in `/v1`.';
  const model = findListed(listed, name);
  if (withoutRouting(name) !== name && server.provider.isHosted && server.provider.name !== 'OpenRouter')
    throw new Halt('model_unknown', `Only OpenRouter takes the suffix of \`${name}\`.`);
  // llama.cpp serves its one model under any name, and Azure lists models where requests name deployments.
  if (!model && (ids.length === 1 || server.provider.name === 'Azure'))
    return `the server does not list \`${name}\`, and may serve it all the same.`;
  if (!model)
    throw new Halt('model_unknown', `The server does not list \`${name}\`. The nearest is \`${nearest(name, ids)}\`.`);
  if (model.shutdown && Date.parse(model.shutdown) < Date.now())
    throw new Halt('model_unknown', `\`${name}\` was shut down on ${model.shutdown}.`);
  return model.shutdown ? `\`${name}\` will be shut down on ${model.shutdown}.` : undefined;
}

/** An outage says nothing of the key or the name, and may be over by the time that the model is needed. */
function isOutage(error: unknown): boolean {
  return error instanceof Halt && error.reason === 'model_unavailable';
}

/** Halts if the key or the name is wrong. A list can be wrong or missing, so one short call settles any doubt. */
export async function requireUsable(model: Model, signal: AbortSignal): Promise<void> {
  const doubt = await probeModel(model.server, model.name).catch((error: unknown) =>
    isOutage(error) ? undefined : messageOf(error),
  );
  if (doubt === undefined) return;
  const tool = {
    name: 'ready',
    description: 'Say that you are ready.',
    parameters: { type: 'object', properties: {} },
  };
  const conversation = new Conversation('This tests the connection.', [tool]);
  conversation.restart('Call ready.');
  await model.call(conversation, 'verifier', signal).catch((error: unknown) => {
    if (!isOverBudget(error) && !isOutage(error)) throw error;
  });
}
