import * as fc from 'fast-check';
import { equalShare, fitSections, SHORTEST_EXCERPT } from '../../src/lib/text/fit.ts';
import { forAll } from '../support/property.js';

const sizes = fc.oneof(fc.nat(400), fc.nat(5000));
const section = fc.record(
  {
    length: sizes,
    heading: fc.constant('# Name'),
    least: fc.integer({ min: 50, max: 600 }),
    most: fc.integer({ min: 50, max: 4000 }),
    share: fc.constantFrom(0.1, 0.25, 0.5),
  },
  { requiredKeys: ['length'] },
);
const lists = fc.array(fc.oneof(section, fc.constantFrom('KEPT', '', false, undefined)), { maxLength: 8 });
/** Gives each section a text of its own letter. */
const fill = (entry, index) =>
  typeof entry === 'object' ? { ...entry, text: 'αβγδεζηθ'[index].repeat(entry.length) } : entry;
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

test('sections fit the size unless what must be kept is larger, and `cut` lists exactly the shortened ones', () =>
  forAll([lists, fc.nat(12_000)], (list, size) => {
    const entries = list.map(fill);
    const { text, cut } = fitSections(entries, size);

    const shown = entries.filter((entry) => entry === 'KEPT' || entry?.text);
    const sections = shown.filter((entry) => entry !== 'KEPT');
    const fixed = shown.map((entry) => (entry === 'KEPT' ? entry : entry.heading ? `${entry.heading}\n` : ''));
    const leastOf = ({ length, least = SHORTEST_EXCERPT, most = Infinity }) => Math.min(length, least, most);
    expect(text.length).toBeLessThanOrEqual(Math.max(size, fixed.join('\n\n').length + sum(sections.map(leastOf))));

    const parts = text ? text.split('\n\n') : [];
    expect(parts).toHaveLength(shown.length);
    for (const [index, entry] of shown.entries()) {
      expect(parts[index].startsWith(fixed[index])).toBe(true);
      if (entry === 'KEPT') continue;
      const body = parts[index].slice(fixed[index].length);
      expect(body.length).toBeGreaterThanOrEqual(leastOf(entry));
      expect(body.length).toBeLessThanOrEqual(entry.most ?? Infinity);
      expect(cut.includes(entry)).toBe(body !== entry.text);
    }
  }));

test('nothing is cut from sections that fit', () =>
  forAll([fc.array(sizes, { maxLength: 8 })], (lengths) => {
    const sections = lengths.map((length, index) => fill({ length: length + 1 }, index));
    const whole = sections.map(({ text }) => text).join('\n\n');
    expect(fitSections(sections, whole.length)).toEqual({ text: whole, cut: [] });
  }));

test('an equal share is the largest at which all sizes fit', () =>
  forAll([fc.array(sizes, { maxLength: 8 }), fc.nat(12_000)], (lengths, room) => {
    const share = equalShare(lengths, room);
    const totalAt = (limit) => sum(lengths.map((length) => Math.min(length, limit)));
    expect(totalAt(share)).toBeLessThanOrEqual(room);
    expect(share === Infinity || totalAt(share + 1) > room).toBe(true);
  }));

test('a section that shortens itself gets its share of the room that fixed text leaves', () => {
  const own = { heading: '# Own', text: (limit) => 'x'.repeat(Math.min(limit, 5000)), share: 0.5 };
  expect(fitSections(['Goal', own], 1012)).toEqual({ text: `Goal\n\n# Own\n${'x'.repeat(500)}`, cut: [own] });
});
