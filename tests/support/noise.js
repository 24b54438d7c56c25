import { hash } from 'node:crypto';

/** Seeded numbers between 0 and 1. */
function uniformFrom(seed) {
  let drawn = 0;
  return () => (hash('sha256', `${seed} ${drawn++}`, 'buffer').readUInt32BE() + 0.5) / 2 ** 32;
}

const normal = (next) => Math.sqrt(-2 * Math.log(next())) * Math.cos(2 * Math.PI * next());

/** How a benchmark's runs may scatter around `value`. Each has a standard deviation of 3%, or worse. */
const SHAPES = {
  normal: (value, next) => value * (1 + 0.03 * normal(next)),
  'whole numbers': (value, next) => Math.round(value * (1 + 0.03 * normal(next))),
  'one slow run in twenty': (value, next) => value * (1 + 0.03 * normal(next)) * (next() < 0.05 ? 1.5 : 1),
  'two values': (value, next) => value * (next() < 0.5 ? 0.97 : 1.03),
};

export const NOISE_SHAPES = Object.keys(SHAPES);

/** What a seeded noisy benchmark prints, given the true value. */
export function noisy(seed, shape = 'normal') {
  const next = uniformFrom(seed);
  return (value) => SHAPES[shape](value, next);
}
