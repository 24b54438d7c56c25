import { probeModel } from '../../model/probe.ts';
import { connect, factsFor, howToPrice } from '../models.ts';
import type { Runtime } from '../run.ts';
import type { Findings } from './findings.ts';

export async function examineModels(findings: Findings, runtime: Runtime): Promise<void> {
  const { settings } = runtime;
  for (const name of new Set([settings.model, settings['verifier-model'] ?? settings.model])) {
    await findings.try('Key and model', async () => {
      const server = connect(runtime);
      const doubt = await probeModel(server, name);
      const facts = await factsFor(server, settings, name, settings.costIsExplicit);
      findings.say(
        doubt ? 'held' : 'passed',
        'Key and model',
        doubt ?? `the server took the request and lists \`${name}\`.`,
      );
      const rates = facts.ratesAt?.(0, runtime.clock.now());
      findings.say(
        rates ? 'passed' : 'held',
        'Price',
        rates
          ? `$${+rates.input.toFixed(4)} for a million tokens of input, and $${+rates.output.toFixed(4)} for output.`
          : `none is known for \`${name}\`, so cost is not capped. ${howToPrice(name)}`,
      );
    });
  }
}
