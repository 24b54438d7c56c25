import { posix } from 'node:path';
import { type ActionCall, type ActionEffect, type CiRules, installs, line, versionOf } from '../ci-rules.ts';
import type { Project, Script } from '../project.ts';
import { findScripts, managerVersion, packageFiles, scriptName } from './package-json.ts';

const MOST_PACKAGES = 100;
const ACROSS_PACKAGES = /^(?:-r|--recursive|--filter.*|-F|-w|-ws|--workspaces?.*|workspaces?|turbo|lerna|nx)$/;

export const ci: CiRules = {
  actions: {
    'actions/setup-node': setupNode,
    'pnpm/action-setup': setupPnpm,
    'pnpm/setup': setupPnpm,
    'oven-sh/setup-bun': async (call) => ({
      tools: [{ name: 'bun', version: (await versionOf(call, 'bun')) ?? (await pinned('bun', call.project)) }],
    }),
    'denoland/setup-deno': async (call) => ({ tools: [{ name: 'deno', version: await versionOf(call, 'deno') }] }),
    'volta-cli/action': installs('node', 'node-version'),
    'biomejs/setup-biome': installs('biome'),
    'bahmutov/npm-install': ({ inputs, project }) => {
      const folder = inputs['working-directory'] ?? '.';

      const isLocked = !/^(?:false|0)$/i.test(inputs.useLockFile ?? '');
      const yarn = isLocked ? 'yarn --frozen-lockfile' : 'yarn';
      const npm = isLocked ? 'npm ci' : 'npm install';
      return { run: inputs['install-command'] ?? (project.has(posix.join(folder, 'yarn.lock')) ? yarn : npm), folder };
    },
  },
  launcher:
    /^(?:(?:npx|bunx|pnpx|nlx|c8|nyc|(?:pnpm|yarn|npm) (?:exec|dlx))(?: -\S+)*|cross-env(?: \w+=\S*)*|(?:pnpm|yarn|bun)(?: run)?(?: -\S+)*(?= (?:jest|vitest|mocha|eslint|prettier|biome|tsc|attw|publint|knip|playwright|changeset|pkg-pr-new|codecov|lerna)\b(?![:-]))) /,
  roles: [
    [/^(?:npm|pnpm|yarn|bun|deno|jsr)\b.* publish\b.*--dry-run|^jsr publish.*--dry-run/, 'lint'],
    [
      /^(?:npm|pnpm|yarn|bun|deno|jsr|lerna|changeset|vsce|ovsx)(?: -\S+| npm)* (?:publish|unpublish|dist-tag|login)(?: |$)/,
      'publish',
    ],
    [
      /\bpkg-pr-new(?:@\S+)? publish|^(?:semantic-release|release-it|np|gh-pages|vercel|nx-cloud|chromatic|surge)(?:[ @]|$)|^(?:wrangler|netlify|firebase)\b.* deploy(?!.*--dry-run)/,
      'publish',
    ],
    [/^playwright install-deps/, 'root'],
    [/^(?:npm|pnpm|yarn|bun) (?:config (?:get|list)|ls|list|why|info|view|cache|store)\b|^wait-on /, 'none'],
    [
      /^(?:npm|pnpm|yarn|bun) (?:(?:i|install|add)\b.* (?:-[a-z]*g[a-z]*|--global|--no-save)\b|(?:-g|global|config|set) )|^corepack |^(?:playwright|cypress) install/,
      'install',
    ],
    [/^(?:npm|pnpm|yarn|bun)(?: -\S+)* (?:add|remove|rm|uninstall|up|update|upgrade|pkg set|version)(?: |$)/, 'alter'],
    [
      /^(?:npm|pnpm|bun) (?:i|install)(?: (?!--(?:filter|prefix|workspace|cwd|dir|omit|include|loglevel) |-[wCF] )-\S+)* [^-\s]/,
      'alter',
    ],
    [
      /^(?:npm|pnpm|yarn|bun|deno)(?: -\S+(?: (?!run\b)[^-\s]\S*)?)* (?:ci|i|install|clean-install)(?: |$)|^yarn(?: --\S+| --(?:cwd|network-timeout) \S+)*$|^(?:ni|nci)$/,
      'dependencies',
    ],
    [/^(?:nyc|c8) report|^deno coverage/, 'report'],
    [
      /^(?:prettier|biome) .*(?:--write|--fix|-w\b)|^(?:eslint|oxlint|stylelint|standard|xo) .*--fix(?: |$)|^(?:deno|dprint) fmt(?!.*--check)/,
      'rewrite',
    ],
    [
      /^(?:jest|vitest(?! bench)|mocha|ava|tap|uvu|borp|karma|jasmine)(?: |$)|^(?:playwright|deno|bun) test(?: |$)|^cypress run|^(?:node|tsx) .*--test\b/,
      'test',
    ],
    [/^(?:npm|pnpm|yarn) (?:t|test)(?: |$)/, 'test'],
    [
      /^(?:eslint|oxlint|biome|prettier|tsd|xo|standard|stylelint|knip|publint|attw|cspell|markdownlint\S*)(?: |$)|^(?:vue-)?tsc .*--noEmit|^deno (?:lint|fmt|check)/,
      'lint',
    ],
    [/^(?:tsc|tsup|tsdown|rollup|webpack|unbuild)(?: |$)|^(?:vite|next) build|^(?:npm|pnpm|yarn) pack\b/, 'build'],
  ],
  programs: {
    node: 'node',
    npm: 'node',
    npx: 'node',
    pnpm: 'pnpm',
    yarn: 'yarn',
    bun: 'bun',
    bunx: 'bun',
    deno: 'deno',
  },
  images: { node: 'node' },
  scripts,
  pinnedVersion: pinned,
  // The option installs system packages as root. The browser itself goes to the home folder.
  adapt: (command) => (/playwright install/.test(command) ? command.replace(' --with-deps', '') : command),
};

async function setupNode(call: ActionCall): Promise<ActionEffect> {
  const fromManifest = (text: string): string | undefined =>
    /"(?:volta|engines)"\s*:\s*\{[^}]*?"node"\s*:\s*"([^"]+)"/.exec(text)?.[1];
  return { tools: [{ name: 'node', version: await versionOf(call, 'node', fromManifest) }] };
}

function setupPnpm({ inputs }: ActionCall): ActionEffect {
  const run = inputs.run_install && inputs.run_install !== 'false' && inputs.run_install !== 'null';
  const [, name, version] = /^(node|bun|deno)@(.+)/.exec(inputs.runtime ?? '') ?? [];
  return {
    tools: [...(name ? [{ name, version }] : []), { name: 'pnpm', version: inputs.version }],
    run: line(run && 'pnpm install'),
  };
}

async function pinned(name: string, project: Project, folder = '.'): Promise<string | undefined> {
  for (const where of [folder, '.']) {
    const version = managerVersion(await project.read(posix.join(where, 'package.json')), name);
    if (version) return version;
  }
  return undefined;
}

async function scripts(words: readonly string[], folder: string, project: Project): Promise<Script[]> {
  const [program = '', ...args] = words;
  if (!/^(?:npm|pnpm|yarn|bun|nr|run-[sp]|npm-run-all2?|concurrently|turbo|lerna|nx)$/.test(program)) return [];
  if (/^(?:ci|i|install|add|exec|dlx)$/.test(args[0] ?? '')) return [];
  const option = args.findIndex((arg) => /^(?:--prefix|--cwd|--dir|-C)$/.test(arg));
  const paths = words.some((word) => ACROSS_PACKAGES.test(word))
    ? packageFiles(project, MOST_PACKAGES)
    : [posix.join(folder, option === -1 ? '.' : (args[option + 1] ?? '.'), 'package.json')];
  const wanted = args.map(scriptName);
  const isWanted = (name: string): boolean =>
    wanted.some((arg) =>
      arg.endsWith('*') ? name.startsWith(arg.replace(/\*+$/, '')) : [arg, `pre${arg}`, `post${arg}`].includes(name),
    );
  return findScripts(project, paths, isWanted);
}
