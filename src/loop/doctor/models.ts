import { probeModel } from '../../model/probe.ts';
import { assumedPriceText, connect, factsFor, howToPrice, ratesText } from '../models.ts';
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
      if (!rates)
        findings.say('held', 'Price', `none is known for \`${name}\`, so cost is not capped. ${howToPrice(name)}`);
      else if (facts.assumed) findings.say('held', 'Price', assumedPriceText(name, facts.assumed.family, rates));
      else findings.say('passed', 'Price', ratesText(rates));
    });
  }
}
