import { literal, type Word } from '../../../lib/text/shell.ts';
import type { Project } from '../../project.ts';
import type { Call, SelectionRules } from '../../selection-rules.ts';
import { runners } from './runners.ts';
import { scripts } from './scripts.ts';
import { unwrap } from './wrappers.ts';

export const selection: SelectionRules = { unwrap, scripts, runners, builds, namingArguments };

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
