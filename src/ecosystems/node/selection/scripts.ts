import { lineOf, literal, quote, type Word } from '../../../lib/text/shell.ts';
import type { Project } from '../../project.ts';
import type { Call, ScriptCall } from '../../selection-rules.ts';
import { readPackage, scriptsOf } from '../package-json.ts';
import { isTool } from './wrappers.ts';

/** How each package manager runs shell text with the project's programs on the PATH. */
const SHELLS = new Map([
  ['npm', 'npm exec -c'],
  ['pnpm', 'pnpm exec sh -c'],
  ['yarn', 'yarn --silent exec -- sh -c'],
  ['bun', 'bun run --silent sh -c'],
]);
const QUIET = /^(?:-s|--silent|--if-present)$/;

export async function scripts(call: Call, read: Project['read']): Promise<ScriptCall | undefined> {
  const { name: manager } = call;
  const invoked = SHELLS.has(manager) ? scriptInvoked(call) : undefined;
  if (!invoked) return undefined;
  const { name, extra } = invoked;
  const all = scriptsOf(await readPackage({ read }));
  const main = all.get(name) ?? (manager !== 'npm' && isTool(name) ? name : undefined);
  const settings = await read('.npmrc');
  if (main === undefined || /script-shell|shell-emulator|pre-post-scripts/.test(settings)) return undefined;
  // Yarn 2 and later have a shell of their own, and no pre or post scripts.
  const isBerry = manager === 'yarn' && /^__metadata:/m.test(await read('yarn.lock'));
  const hasHooks = all.has(name) && !isBerry && !/^ignore-scripts\s*=\s*true/m.test(settings);
  const names = (hasHooks ? [`pre${name}`, name, `post${name}`] : [name]).filter((one) => one === name || all.has(one));
  const shell = isBerry ? 'yarn exec' : SHELLS.get(manager);
  const needsDashes = manager === 'npm' && !call.args.some(({ value }) => value === '--');
  // `pnpm test` takes options such as `--reporter` for itself.
  const passesOn = manager !== 'pnpm' || call.args[0]?.value === 'run';
  return {
    scripts: names.map((one) => ({
      text: one === name ? `${main} ${lineOf(extra)}`.trim() : (all.get(one) ?? ''),
      run: (text) => `${shell} ${quote(isBerry ? text : `export npm_lifecycle_event=${quote(one)}; ${text}`)}`,
    })),
    passOn: (index, args) =>
      passesOn && names[index] === name ? [...(needsDashes ? literal('--') : []), ...args] : undefined,
  };
}

/** The script's name, and the arguments that are added to its text. */
function scriptInvoked({ name: manager, args }: Call): { name: string; extra: Word[] } | undefined {
  const isRun = /^run(?:-script)?$/.test(args.find(({ value }) => !QUIET.test(value))?.value ?? '');
  const start = args.findIndex(({ value }) => !QUIET.test(value) && !/^run(?:-script)?$/.test(value));
  const written = args[start]?.value;
  if (written === undefined || written.startsWith('-')) return undefined;
  const name = !isRun && written === 't' ? 'test' : written;
  if (!isRun && (manager === 'npm' ? name !== 'test' : manager === 'bun' && /^(?:test|build)$/.test(name)))
    return undefined;
  const rest = args.slice(start + 1);
  const dashes = rest.findIndex(({ value }) => value === '--');
  if (manager === 'npm') {
    const own = dashes < 0 ? rest : rest.slice(0, dashes);
    return own.every(({ value }) => QUIET.test(value)) ? { name, extra: rest.slice(own.length + 1) } : undefined;
  }
  // Whether `--` reaches the script depends on the manager's version.
  return dashes < 0 ? { name, extra: rest } : undefined;
}
