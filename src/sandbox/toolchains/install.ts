import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { excerptOf } from '../../ecosystems/failure-excerpt.ts';
import type { Toolchain } from '../../ecosystems/toolchain.ts';
import { installedPackages } from '../../environment/archives.ts';
import { type CommandResult, describeEnding } from '../shell.ts';
import { UNPACK_PACKAGES } from './apt.ts';
import { TOOLCHAINS } from './catalog.ts';
import { INSTALL_CONDA, LIST_CONDA } from './conda.ts';
import { probe } from './find.ts';
import type { ToolSearch, ToolShell } from './tool-shell.ts';
import { latestThatFits, versionsIn } from './versions.ts';

/** Installs a tool in its own way. Returns the output of a failure. */
export async function install(shell: ToolShell, request: ToolSearch): Promise<string | undefined> {
  const { tool, wanted } = request;
  if (!tool.install) return '';
  const listed = tool.releases ? await shell.run(tool.releases, request) : undefined;
  if (listed && listed.exitCode !== 0) return failureOf(listed);
  const release = listed && !wanted.channel ? latestThatFits(versionsIn(tool, listed.output), wanted) : '';
  if (listed && !release) return 'No release has that version.';

  const folder = shell.folder(`${tool.name}-${randomUUID().slice(0, 8)}`);
  const script = `mkdir "$TOOL"\ncd "$(mktemp -d)"\n${tool.install}`;
  const installed = await shell.run(script, request, { TOOL: folder, RELEASE: release ?? '' });
  if (installed.exitCode !== 0) return failureOf(installed);
  // The latest package manager may not run on an old runtime.
  if (!(await probe(shell, request, folder))) return 'It was installed, but it does not start.';
  shell.use(tool, folder);
  return undefined;
}

/** conda-forge's spelling of each version, or the output of a failure. */
export async function condaReleases(shell: ToolShell, tool: Toolchain): Promise<Map<string, string> | string> {
  const listed = await shell.download(LIST_CONDA, { NAME: tool.conda?.[0] ?? '' });
  if (listed.exitCode !== 0) return failureOf(listed);
  const written = listed.output.match(/^[\d.]+$/gm) ?? [];
  return new Map(written.flatMap((release) => versionsIn(tool, release).map((version) => [version, release])));
}

/** Returns the output of a failure. */
export async function installFromConda(shell: ToolShell, tool: Toolchain, release = ''): Promise<string | undefined> {
  const { name, conda = [], adaptConda = '', anyMinor } = tool;
  const folder = shell.folder(`${name}@${release}`);
  const env = { TOOL: folder, NAMES: conda.join(' '), RELEASE: anyMinor ? release.replace(/\..*/, '.*') : release };
  const installed = await shell.download(`${INSTALL_CONDA}\n${adaptConda}`, env);
  if (installed.exitCode !== 0) return failureOf(installed);
  shell.paths.folders.unshift(join(folder, 'bin'));
  shell.takeExports(installed.output);
  return undefined;
}

/** Unpacks the distribution's packages, and returns the names of those that cannot be had. */
export async function unpack(shell: ToolShell, names: readonly string[]): Promise<string[]> {
  if (names.length === 0) return [];
  const installed = await installedPackages();
  const absent = names.filter((name) => !installed.has(name));
  if (absent.length === 0) return [];
  const script = [UNPACK_PACKAGES, ...[...TOOLCHAINS.values()].flatMap((tool) => tool.adaptPackages ?? [])];
  const env = { NAMES: absent.join(' '), ROOT: shell.packageRoot };
  const { exitCode, output } = await shell.download(script.join('\n'), env);
  if (exitCode !== 0) return absent;
  shell.takeExports(output);
  return absent.filter((name) => output.split('\n').includes(`lacks ${name}`));
}

function failureOf(result: CommandResult): string {
  return `${excerptOf(result.output)}\n${describeEnding(result)}`.trim();
}
