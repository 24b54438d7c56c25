import { checkLabel } from '../../../src/goal/contract/check.ts';
import { parseContract } from '../../../src/goal/contract/contract.ts';
import { visibleComment } from '../../../src/lib/text/markdown.ts';

const parse = (lines) => parseContract({ text: visibleComment(`Make it faster.\r\n${lines}`), trusted: true });

test.each([
  ['p95 20% lower', 'p95 20% lower'],
  ['p95 20 % LOWER than the baseline.', 'p95 20% lower'],
  ['p95: at least 12,5 percent less', 'p95 12.5% lower'],
  ['p95 >= 20% lower', 'p95 20% lower'],
  ['p95\u00a0２０％ lower', 'p95 20% lower'],
  ['`ops/sec` **10% higher**', 'ops/sec 10% higher'],
  ['heap used lower by 30%', 'heap used 30% lower'],
  ['p95 lowest', 'p95 lowest'],
  ['Lowest p95', 'p95 lowest'],
  ['p95, as low as possible.', 'p95 lowest'],
  ['吞吐量 highest', '吞吐量 highest'],
  ['highest latency < 200', 'highest latency < 200'],
  ['p95 < 200, which is 20% lower', 'p95 < 200'],
  ['errors < 5%', 'errors < 5'],
])('the target %j is %j, and so is that', (written, meant) => {
  for (const target of [written, meant]) {
    const { checks, budget } = parse(`Metric: \`npm run bench\` ${target}`);
    expect([checks.map(checkLabel), budget]).toEqual([[`npm run bench (${meant})`], {}]);
  }
});

test.each([
  ['Metric: `npm run bench` p95 20% faster', 'p95 20% lower, or p95 lowest'],
  ['Metric: `npm run bench` 20% lower', 'the label that its output prints'],
  ['Metric: `npm run bench` lowest', 'the label that its output prints'],
  ['Metric: p95 lowest', 'Give the command in backticks'],
  ['Metric: `npm run bench` p95 lowest\nMetric: `npm run size` bytes lowest', 'Only one metric can ask'],
])('%j is refused with its cause', (lines, cause) => {
  expect(() => parse(lines)).toThrow(cause);
});

test('a metric that is no known tool is read beside another', () => {
  const { checks } = parse('Metrics:\n- `benchy` p95 lowest\n- `sizer` bytes 5% lower');
  expect(checks.map(checkLabel)).toEqual(['benchy (p95 lowest)', 'sizer (bytes 5% lower)']);
});
