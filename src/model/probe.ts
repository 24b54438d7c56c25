import { Halt } from '../errors/errors.ts';
import { nearest } from '../text/nearest.ts';
import { classify, haltFor } from './faults.ts';
import { findListed } from './prices/listing.ts';
import type { Server } from './server.ts';

/** Tests the key and the model's name on the server's list of models, which is free. Returns what stays in doubt. */
export async function probeModel(server: Server, name: string): Promise<string | undefined> {
  const listed = await server.listModels().catch((error: unknown) => {
    if (error instanceof Halt) throw error;
    const fault = classify(error);
    if (fault.kind === 'unknown_model') return [];
    throw haltFor(fault, server, name, 1);
  });
  const ids = listed.map(({ names: [id = ''] }) => id);
  if (ids.length === 0)
    return 'the server lists no models, so neither can be tested without spending. Check that `base-url` ends as its manual says, often in `/v1`.';
  const model = findListed(listed, name);
  // llama.cpp serves its one model under any name, and Azure lists models where requests name deployments.
  if (!model && (ids.length === 1 || server.provider.name === 'Azure'))
    return `the server does not list \`${name}\`, and may serve it all the same.`;
  if (!model)
    throw new Halt('model_unknown', `The server does not list \`${name}\`. The nearest is \`${nearest(name, ids)}\`.`);
  if (model.shutdown && Date.parse(model.shutdown) < Date.now())
    throw new Halt('model_unknown', `\`${name}\` was shut down on ${model.shutdown}.`);
  return model.shutdown ? `\`${name}\` will be shut down on ${model.shutdown}.` : undefined;
}
