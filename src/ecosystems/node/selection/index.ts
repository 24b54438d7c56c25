import { literal, type Word } from '../../../lib/text/shell.ts';
import type { Project } from '../../project.ts';
import type { Call, SelectionRules } from '../../selection-rules.ts';
import { narrowAva } from './ava.ts';
import { narrowBun } from './bun.ts';
import { narrowJest } from './jest.ts';
import { narrowMocha } from './mocha.ts';
import { narrowNodeTest } from './node-test.ts';
import { scripts } from './scripts.ts';
import { narrowVitest } from './vitest.ts';
import { unwrap } from './wrappers.ts';

const RUNNERS = new Map<string, SelectionRules['narrow']>([
  ['node', narrowNodeTest],
  ['tsx', narrowNodeTest],
  ['jest', narrowJest],
  ['vitest', narrowVitest],
  ['mocha', narrowMocha],
  ['_mocha', narrowMocha],
  ['ava', narrowAva],
  ['bun', narrowBun],
]);

export const selection: SelectionRules = {
  unwrap,
  scripts,
  async narrow(call, paths, project) {
    const narrowed = await RUNNERS.get(runnerOf(call))?.(call, paths, project);
    return narrowed && { ...narrowed, args: [...narrowed.args, ...(namingArguments(call) ?? [])] };
  },
  builds,
  namingArguments,
};

/** `node node_modules/jest/bin/jest.js` starts jest too. */
function runnerOf({ name }: Call): string {
  return name.replace(/\.[cm]?js$/, '');
}

function namingArguments(call: Call): Word[] | undefined {
  const line = call.args.map(({ value }) => ` ${value}`).join('');
  if (/ --(?: |$)|verbose| --json/.test(line)) return undefined;
  if (runnerOf(call) === 'jest') return literal('--verbose');
  if (runnerOf(call) === 'playwright') return /^ test\b/.test(line) ? literal('--reporter=dot,junit') : undefined;
  return runnerOf(call) === 'vitest' && !/^ (?:bench|list)\b/.test(line) ? literal('--reporter=verbose') : undefined;
}

async function builds({ name, args }: Call, project: Project): Promise<boolean> {
  if (name !== 'tsc' || args.some(({ value }) => value === '--noEmit')) return false;
  return args.length > 0 || !/^[^/\n]*"noEmit":\s*true/m.test(await project.read('tsconfig.json'));
}
