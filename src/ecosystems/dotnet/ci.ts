import type { CiRules } from '../ci-rules.ts';

export const ci: CiRules = {
  actions: {
    'actions/setup-dotnet': async (call) => {
      const pinned = await call.project.read(call.inputs['global-json-file']?.replace(/^\.\//, '') ?? 'global.json');
      // Of several SDKs, the `dotnet` command uses the newest.
      const stated = call.inputs['dotnet-version']
        ?.trim()
        .split(/\s+/)
        .toSorted((a, b) => a.localeCompare(b, 'en', { numeric: true }));
      const version = stated?.at(-1) ?? /"version"\s*:\s*"([^"]+)"/.exec(pinned)?.[1];
      // Only the newest SDK is installed, so tests for older runtimes must be allowed to use it.
      const env: Record<string, string> = stated && stated.length > 1 ? { DOTNET_ROLL_FORWARD: 'Major' } : {};
      return { tools: [{ name: 'dotnet', version }], env };
    },
  },
};
