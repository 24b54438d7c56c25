import { mock } from 'node:test';
import { prove } from '../../src/proof/prove.ts';

test('only a gate that takes long, and has no model to report its calls, is named', async () => {
  const taking = (title, seconds, needsModel) => ({
    id: title,
    title,
    needsModel,
    async run() {
      mock.timers.tick(seconds * 1000);
      return { outcome: 'passed', note: '' };
    },
  });
  const steps = [];
  const onStep = (text) => steps.push(text);
  const options = { checkRunner: {}, plan: { checks: [] }, baseline: { checks: [] }, measured: [], onStep };
  using timers = mock.timers;
  timers.enable({ apis: ['setTimeout'] });
  await prove(
    {},
    [taking('Quick', 20), taking('Slow', 90), taking('Also quick', 20), taking('Model', 90, true)],
    options,
  );
  expect(steps).toEqual(['Still testing: Slow']);
});
