import * as fc from 'fast-check';
import * as z from 'zod';
import { Agent } from '../../src/agents/agent.ts';
import { defineTool } from '../../src/agents/tool.ts';
import { Halt } from '../../src/lib/errors/errors.ts';
import { Secrets } from '../../src/lib/text/secrets.ts';
import { meteredModel } from '../support/metered.js';
import { apiError, ScriptedModel } from '../support/model/server.js';
import { forAll } from '../support/property.js';

// From cheap text to text that costs about a token a byte.
const FILLERS = ['plain words ', '7 ', '購物車𠮷', '\u{10fffd}\u0001'];

const step = fc.record({
  size: fc.nat(4000),
  filler: fc.nat(FILLERS.length - 1),
  thinking: fc.oneof({ weight: 5, arbitrary: fc.nat(300) }, fc.nat(100_000)),
  cacheMiss: fc.boolean(),
  fault: fc.oneof(
    { weight: 4, arbitrary: fc.constant({}) },
    fc.constantFrom(
      { cut: 'reset' },
      { withholdUsage: true },
      apiError(500, 'server_error', 'Oops.'),
      apiError(429, 'rate_limit_exceeded', 'Slow.'),
    ),
  ),
});
const budget = fc.record({
  tokens: fc.integer({ min: 100, max: 40_000 }),
  cost: fc.integer({ min: 1, max: 200 }).map((mills) => mills / 1000),
});

test('whatever the budget, usage, cache misses and failures, the server never bills past the budget or the meter', () =>
  forAll(
    [
      budget,
      fc.array(step, { minLength: 1, maxLength: 12 }),
      fc.constantFrom('chat', 'responses'),
      fc.constantFrom(undefined, 4096),
    ],
    async (limits, steps, api, window) => {
      let calls = 0;
      const scripted = await ScriptedModel.start(() => {
        const { size, filler, fault, ...reply } = steps[calls++ % steps.length];
        return { ...reply, ...fault, calls: [['print', { size, filler, calls }]] };
      });
      const { model, goal } = await meteredModel(scripted, { api, limits, window });
      const print = defineTool('print', '', z.object({ size: z.number(), filler: z.number() }), ({ size, filler }) =>
        FILLERS[filler].repeat(size).slice(0, size),
      );
      const conclusion = defineTool('stop', '', z.object({}), () => true);
      const { signal } = new AbortController();
      const halts = [];
      for (const role of ['worker', 'wrapUp', 'verifier']) {
        const agent = new Agent({
          model,
          role,
          system: 'Work.',
          tools: [print],
          conclusion,
          opening: () => 'Go.',
          secrets: new Secrets([]),
        });
        const forEver = async () => {
          for (;;) await agent.run(40, signal);
        };
        halts.push(await forEver().catch((error) => error));
      }
      scripted.server.close();

      expect(halts).toEqual(Array(3).fill(expect.any(Halt)));
      expect(scripted.violations).toEqual([]);
      for (const meter of ['tokens', 'cost']) {
        expect(scripted.billed[meter]).toBeLessThanOrEqual(goal.spent[meter] + 1e-9);
        expect(goal.spent[meter]).toBeLessThanOrEqual(limits[meter] + 1e-9);
      }
    },
    60,
  ));
