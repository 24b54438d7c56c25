import { posix } from 'node:path';
import type { Role } from '../../ecosystems/ci-rules.ts';
import type { Project } from '../../ecosystems/project.ts';
import { collect } from '../../ecosystems/rules.ts';
import { simpleCommands } from '../../lib/text/shell.ts';
import { mainRole, readCommands } from './roles.ts';
import { statementsOf } from './statements.ts';

/** Statements of one step that belong together. */
export interface Part {
  role: Role | 'service' | undefined;
  /** The step's earlier statements that set the folder and variables. */
  context: string[];
  statements: string[];
  tools: string[];
  /** Where the statements run, after the context. */
  folder: string;
}

const ADAPTERS = collect(({ ci }) => ci?.adapt);
const RUNNER_FILE = /\s*(?:>>?|\| *tee(?: -a| --append)?)\s*"?\$\{?GITHUB_(?:ENV|PATH|OUTPUT|STEP_SUMMARY)\}?"?/g;
/** Roles that pass nothing to the next statement but the shell's state. */
const STANDS_ALONE = /^(?!prepare$|state$)./;

/** Splits a script, so that its installs run once, its checks are told apart, and an upload is left out alone. */
export async function partsOf(script: string, start: string, project: Project): Promise<Part[]> {
  const parts: Part[] = [];
  const context: string[] = [];
  let folder = start;
  let open: Part | undefined;
  for (const { text: written, isBackground } of statementsOf(script)) {
    const text = adapted(written);
    const scanned = await readCommands(text, folder, project);
    const role = refineRole(mainRole(scanned), written, folder, project);
    if (folder === '.' && /^cd "?\$\{?GITHUB_WORKSPACE\}?"?$/.test(text)) continue;
    // A command that no rule knows, and whose output goes to later steps, only computes a value for CI.
    if (!role && /GITHUB_(?:OUTPUT|ENV)/.test(written)) continue;
    if (role === 'none' || /^set [-+][euxvo]/.test(text)) continue;
    if (isBackground && !/^(?:publish|docker|root)$/.test(role ?? '')) {
      parts.push({ role: 'service', context: [...context], statements: [text], tools: [...scanned.tools], folder });
      continue;
    }
    const part = open ?? { role: 'state', context: [...context], statements: [], tools: [], folder };
    if (!open) parts.push(part);
    // Leading `cd`s are context, so that the same command in two jobs is seen to be the same.
    (role === 'state' && part.statements.length === 0 ? part.context : part.statements).push(text);
    part.tools.push(...scanned.tools);
    part.folder = folder;
    if (role !== 'state' && !(role === 'prepare' && part.role === undefined)) part.role = role;
    open = STANDS_ALONE.test(role ?? '') ? undefined : part;
    if (role !== 'state') continue;
    context.push(text);
    const [program, path] = simpleCommands(text)?.[0]?.words ?? [];
    if (program === 'cd' || program === 'pushd') folder = posix.join(folder, path ?? '.');
  }
  const found = parts.filter(({ role }) => role !== 'state');
  // What follows a check in its own step, such as removing its files, is part of that check.
  const [check, tail] = found.slice(-2);
  if (
    check &&
    tail?.role === 'prepare' &&
    /^(?:test|build|lint)$/.test(check.role ?? '') &&
    String(check.context) === String(tail.context)
  ) {
    check.statements.push(...tail.statements);
    found.pop();
  }
  // Statements that share shell variables or a trap only work as one script.
  const isEntangled =
    context.some((text) => /^(?:if|for|case|trap)\b|^\w+=|\$\?/.test(text)) ||
    /^\s*set \+e|\$\?|^\w+ *\(\)/m.test(script);
  if (
    !isEntangled ||
    found.length < 2 ||
    found.some(({ role }) => !/^(?:test|build|lint|prepare|diff|undefined)$/.test(String(role)))
  )
    return found;
  const role = (['test', 'build', 'lint'] as const).find((kind) => found.some((part) => part.role === kind));
  const whole = adapted(script)
    .replace(/^\s*#.*\n/gm, '')
    .replace(/\n\s*\n/g, '\n')
    .trim();
  return [{ role, context: [], statements: [whole], tools: found.flatMap(({ tools }) => tools), folder: start }];
}

/** Shell text without what only works on a runner. */
export function adapted(text: string): string {
  return ADAPTERS.reduce((command, adapt) => adapt(command), text.replace(RUNNER_FILE, ''));
}

/** Whether a command changes the repository depends on the files that it names. */
function refineRole(role: Role | undefined, text: string, folder: string, project: Project): Role | undefined {
  if (role === 'none' || role === 'state') {
    const asserts = /\bexit +[1-9]|^(?:test|\[\[?) (?!.*(?:&&|\|\|))/.test(text) && !/GITHUB_(?:ENV|OUTPUT)/.test(text);
    if (asserts) return /\bgit (?:diff|status)\b/.test(text) ? 'diff' : 'lint';
    const target = />>?\s*"?([\w.~][^\s"]*)/.exec(text)?.[1];
    if (target) return project.has(posix.join(folder, target)) ? 'alter' : 'prepare';
  }
  if (role !== 'prepare') return role;
  const isTracked = (word: string): boolean => {
    const path = posix.join(folder, word).replace(/\/$/, '');
    return project.has(path) || project.files.some((file) => file.startsWith(`${path}/`));
  };
  const changes = (simpleCommands(text) ?? []).some(({ words: [program, ...args] }) =>
    program === 'cp'
      ? project.has(posix.join(folder, args.at(-1) ?? ''))
      : /^(?:rm|mv)$/.test(program ?? '') && args.some(isTracked),
  );
  return changes ? 'alter' : role;
}
