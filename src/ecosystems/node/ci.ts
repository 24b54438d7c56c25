import { posix } from 'node:path';
import { type ActionCall, type ActionEffect, type CiRules, installs, line, versionOf } from '../ci-rules.ts';

export const ci: CiRules = {
  actions: {
    'actions/setup-node': setupNode,
    'pnpm/action-setup': setupPnpm,
    'pnpm/setup': setupPnpm,
    'oven-sh/setup-bun': async (call) => ({ tools: [{ name: 'bun', version: await versionOf(call, 'bun') }] }),
    'denoland/setup-deno': async (call) => ({ tools: [{ name: 'deno', version: await versionOf(call, 'deno') }] }),
    'volta-cli/action': installs('node', 'node-version'),
    'bahmutov/npm-install': ({ inputs, project }) => {
      const folder = inputs['working-directory'] ?? '.';

      const isLocked = !/^(?:false|0)$/i.test(inputs.useLockFile ?? '');
      const yarn = isLocked ? 'yarn --frozen-lockfile' : 'yarn';
      const npm = isLocked ? 'npm ci' : 'npm install';
      return { run: inputs['install-command'] ?? (project.has(posix.join(folder, 'yarn.lock')) ? yarn : npm), folder };
    },
  },
  images: { node: 'node' },
  // The option installs system packages as root. The browser itself goes to the home folder.
  adapt: (script) => (script.includes('playwright install') ? script.replaceAll(' --with-deps', '') : script),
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
