import { describeGain, gainIn, isGain, meetsTarget } from '../../../src/goal/state/metric/gain.ts';
import { NOISE_SHAPES, noisy } from '../../support/noise.js';

const LOWEST = { label: 'p95', better: 'lower' };

function measure(run, before, after, metric = LOWEST) {
  const samples = { before: [], after: [] };
  for (;;) {
    samples.before.push(run(before));
    samples.after.push(run(after));
    const gain = gainIn(samples, metric);
    if (gain) return gain;
  }
}

const TRIALS = 1000;
const shareOfGains = (shape, after) =>
  Array.from({ length: TRIALS }).filter((_, seed) => isGain(measure(noisy(seed, shape), 100, after), LOWEST)).length /
  TRIALS;

test.each(NOISE_SHAPES)('noise is seldom a gain, and 10%% under it mostly is: %s', (shape) => {
  const [wrong, found] = [shareOfGains(shape, 100), shareOfGains(shape, 90)];
  expect(wrong).toBeLessThan(0.03);
  expect(found).toBeGreaterThan(['normal', 'whole numbers'].includes(shape) ? 0.95 : 0.8);
});

test('a metric that never varies takes three runs, and its smallest gain counts', () => {
  const gain = measure((value) => value, 5000, 4999);
  expect([isGain(gain, LOWEST), describeGain(gain, 'size')]).toEqual([
    true,
    'size went from 5000 to 4999 in 3 runs of each, which is 0.02% lower.',
  ]);
});

test('a large gain under noise needs only five runs', () => {
  expect(measure(noisy(1), 100, 50).runs).toBe(5);
});

test.each([
  ['lower', 20, 0.5, 0.4, true],
  ['lower', 20, 100, 81, false],
  ['lower', 20, 100, 130, false],
  ['higher', 20, 100, 120, true],
  ['higher', 20, 100, 119, false],
  ['higher', 20, -10, -8, true],
  ['higher', 20, 0, 0, false],
  ['lower', 100, 7, 0, true],
])('%s by %d%%, from %d to %d: %s', (better, percent, before, after, isMet) => {
  const metric = { label: 'n', better, percent };
  expect(
    meetsTarget(
      measure((value) => value, before, after, metric),
      metric,
    ),
  ).toBe(isMet);
});
