import { FROM_SETTINGS, type Recipe } from '../goal/state/recipe.ts';
import type { Settings } from '../settings/settings.ts';
import { toolText } from './describe.ts';

const from = FROM_SETTINGS;

/** Each part that the settings state replaces the derived one. */
export function withSettings(settings: Settings, derived: Recipe): Recipe {
  const { tools, variables, setup, services, checks, lints = [] } = settings;
  const stated = (commands: readonly string[]): Recipe['setup'] =>
    commands.filter((command) => command.toLowerCase() !== 'none').map((command) => ({ command, from }));
  // CI's services are started from what CI's setup installed.
  const usualServices = derived.services.filter(({ isDatabase }) => isDatabase || setup === undefined);
  const started = services ? stated(services) : usualServices;
  const servers = started.flatMap(({ command }) => /^start-(\w+) /.exec(command)?.[1] ?? []);
  // The settings cannot name a system package, and a database cannot start without its server.
  const isStillNeeded = ({ name, isPackage }: Recipe['tools'][number]): boolean =>
    !tools?.some((tool) => tool.name === name) &&
    (Boolean(isPackage) || servers.some((server) => name.startsWith(server)));
  const all = checks?.map((command) => ({ command, kind: 'test' as const, from })) ?? derived.checks;
  return {
    ...derived,
    tools: tools
      ? [...tools.map((tool) => ({ ...tool, from })), ...derived.tools.filter(isStillNeeded)]
      : derived.tools,
    env: variables ? Object.entries(variables).map(([name, value]) => ({ name, value, from })) : derived.env,
    setup: setup === undefined ? derived.setup : stated([setup]),
    services: started,
    checks: [
      ...lints
        .filter((command) => !all.some((check) => check.command === command))
        .map((command) => ({ command, kind: 'lint' as const, from })),
      ...all.map((check) => (lints.includes(check.command) ? { ...check, kind: 'lint' as const } : check)),
    ],
    testsLeftToCi: checks ? undefined : derived.testsLeftToCi,
  };
}

/** A recipe as the keys of `goal.yml`. A part that is empty is left out, and so are system packages. */
export function asSettings({ tools, env, setup, services, checks }: Recipe): Record<string, unknown> {
  const commands = (entries: Recipe['setup']): string[] => entries.map(({ command }) => command);
  // The lines of `setup` share one shell, and each derived command expects its own.
  const isolated = (command: string): string =>
    /(?:^|[\s;&|(])(?:cd|pushd|export|exit|set|source|\.)\s|\n/.test(command)
      ? `(${command}${/[#\n]/.test(command) ? '\n' : ''})`
      : command;
  const parts = {
    tools: tools.filter(({ isPackage }) => !isPackage).map(toolText),
    variables: Object.fromEntries(env.map(({ name, value }) => [name, value])),
    setup: commands(setup).map(isolated).join('\n'),
    services: commands(services),
    checks: commands(checks).map(oneLine),
    lints: commands(checks.filter(({ kind }) => kind === 'lint')).map(oneLine),
  };
  return Object.fromEntries(Object.entries(parts).filter(([, value]) => Object.keys(value).length > 0));
}

/** In `checks`, each line is a check of its own. */
export function oneLine(command: string): string {
  const quoted = `$'${command.replace(/[\\']/g, '\\$&').replaceAll('\n', '\\n')}'`;
  return command.includes('\n') ? `bash -eo pipefail -c ${quoted}` : command;
}
