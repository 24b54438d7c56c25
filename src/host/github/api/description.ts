import { hash } from 'node:crypto';
import { diffArrays } from 'diff';
import { marked, markedPart } from './marker.ts';

const LONGEST_BODY = 65_536;
const END = /^<!-- goalkeeper:end (\w{5}) (\w*) -->/m;
/** Every line that a description without the closing marker can have had from Goalkeeper. */
const UNRECORDED =
  /^(?:### |>|\||- |\*\*|<\/?details>|<sub>|⚠️|(?:Closes|For) #\d|And \d+ more\.|`|\d+ tests? |Nothing |Goalkeeper found)/;

interface Line {
  text: string;
  /** How many blank lines come before it. */
  gap: number;
}

/**
 * A pull request's description with Goalkeeper's part brought up to date. The closing marker holds a fingerprint of the
 * title and of each line that Goalkeeper wrote, so a person's edits can be told apart, and kept, with nothing else at hand.
 */
export function withOurPart(body: string, id: string, title: string, ours: string): string {
  const { before, part, known, after } = splitBody(body, id);
  const present = linesOf(part);
  const { lines, written } = mergeLines(known, present, linesOf(ours));
  const text = lines.map(({ text: line, gap }, index) => '\n'.repeat(index > 0 ? gap + 1 : 0) + line).join('');
  const whole = `${before}${marked(`pull:${id}`, text)}\n\n<!-- goalkeeper:end ${fingerprint(title)} ${written.join('')} -->${after}`;
  if (whole.length <= LONGEST_BODY) return whole;
  // What people wrote is never cut, and the card has all of the rest.
  const brief = ours.split('\n\n', 3).join('\n\n');
  return brief === ours ? body : withOurPart(body, id, title, brief);
}

/** Whether the title is as Goalkeeper last wrote it. */
export function isOurTitle(body: string, title: string): boolean {
  return END.exec(body)?.[1] === fingerprint(title);
}

function splitBody(body: string, id: string): { before: string; part: string; known: string[]; after: string } {
  const start = markedPart(body, 'pull');
  if (start?.id !== id) return { before: body.trim() && `${body.trimEnd()}\n\n`, part: '', known: [], after: '' };
  const before = body.slice(0, start.start);
  const rest = body.slice(start.end);
  const end = END.exec(rest);
  if (end) {
    const known = end[2]?.match(/.{5}/g) ?? [];
    return { before, part: rest.slice(0, end.index), known, after: rest.slice(end.index + end[0].length) };
  }
  const last = /^[\s\S]*^(?:<sub>.*<\/sub>|<\/details>)/m.exec(rest)?.[0] ?? rest;
  const lines = linesOf(last.replace(/^```\w+\r?\n[\s\S]*?^```/gm, ''));
  const known = lines.filter(({ text }) => UNRECORDED.test(text));
  const part = lines.map(({ text, gap }) => '\n'.repeat(gap) + text).join('\n');
  return { before, part, known: known.map(({ text }) => fingerprint(text)), after: rest.slice(last.length) };
}

/** A three-way merge in which a person's line always stays, and a line that a person deleted stays away. */
function mergeLines(known: string[], present: Line[], wanted: Line[]): { lines: Line[]; written: string[] } {
  const theirs = editsTo(known, present);
  const ours = editsTo(known, wanted);
  // A box is a person's once they have ticked or cleared it.
  const wording = ({ text }: Line): string => text.trim().replace(/\[[ x]\]/i, '');
  const taken = new Set(theirs.added.flat().map(wording));
  const replaced = new Set(ours.added.flat().filter((line) => taken.has(wording(line))));

  const lines: Line[] = [];
  let gap = 0;
  const add = (line: Line, isTheirs: boolean): void => {
    lines.push(isTheirs ? line : { ...line, gap: Math.max(line.gap, gap) });
    gap = isTheirs ? Math.min(1, line.gap) : 0;
  };
  for (let index = 0; index <= known.length; index++) {
    for (const line of theirs.added[index] ?? []) add(line, true);
    for (const line of ours.added[index] ?? []) if (!replaced.has(line)) add(line, false);
    const kept = ours.kept.get(index);
    if (kept && theirs.kept.has(index)) add(kept, false);
  }
  return { lines, written: wanted.filter((line) => !replaced.has(line)).map(({ text }) => fingerprint(text)) };
}

/** Which of the known lines are still there, and what was put before each. A replacement stands where the old lines began. */
function editsTo(known: string[], lines: Line[]): { kept: Map<number, Line>; added: Line[][] } {
  const kept = new Map<number, Line>();
  const added = Array.from({ length: known.length + 1 }, (): Line[] => []);
  let old = 0;
  let next = 0;
  let afterKept = 0;
  const present = lines.map(({ text }) => fingerprint(text));
  for (const change of diffArrays(known, present)) {
    const covered = change.removed ? [] : lines.slice(next, next + change.count);
    next += covered.length;
    if (change.added) added[afterKept]?.push(...covered);
    else {
      for (const [offset, line] of covered.entries()) kept.set(old + offset, line);
      old += change.count;
      if (!change.removed) afterKept = old;
    }
  }
  return { kept, added };
}

/** GitHub's editor saves CRLF, which is no edit. */
function linesOf(text: string): Line[] {
  const lines: Line[] = [];
  let gap = 0;
  for (const line of text.split(/\r?\n/)) {
    if (line.trim() !== '') lines.push({ text: line, gap });
    gap = line.trim() === '' ? gap + 1 : 0;
  }
  return lines;
}

function fingerprint(line: string): string {
  return hash('sha256', line.trim(), 'base64').replace(/\W/g, '').slice(0, 5);
}
