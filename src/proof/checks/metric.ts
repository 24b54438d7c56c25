import type { Metric } from '../../goal/contract/check.ts';

/** The number after the label. If the label is printed more than once, the worst value counts. */
export function readMetric(output: string, metric: Metric): number | undefined {
  const number = '-?\\d+(?:,\\d{3}(?!\\d))*(?:[.,]\\d+)?(?:e[+-]?\\d+)?';
  const pattern = new RegExp(
    `(?<![a-z\\d])${RegExp.escape(metric.label)}(?![a-z\\d]|\\.\\d)[^\\d\\n]{0,24}?(${number})`,
    'gi',
  );
  // npm echoes the script's command line after "> ".
  const values = [...output.replace(/^> .*/gm, '').matchAll(pattern)].map(([, digits = '']) =>
    Number(digits.replace(/(?<!^-?0),(?=\d{3}(?!\d))/g, '').replace(',', '.')),
  );
  const badness = (value: number): number => {
    if ('better' in metric) return metric.better === 'lower' ? value : -value;
    return metric.op === '=' ? Math.abs(value - metric.target) : metric.op.startsWith('<') ? value : -value;
  };
  return values.filter(Number.isFinite).sort((a, b) => badness(b) - badness(a))[0];
}

/** One run cannot meet or miss a relative target, so any number will do for that. */
export function meets(value: number | undefined, metric: Metric): boolean {
  if (value === undefined || 'better' in metric) return value !== undefined;
  const { op, target } = metric;
  return {
    '<': value < target,
    '<=': value <= target,
    '>': value > target,
    '>=': value >= target,
    '=': value === target,
  }[op];
}
