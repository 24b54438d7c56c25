import { aptStep } from '../../ecosystems/toolchain.ts';
import type { ToolPaths } from '../../environment/added-variables.ts';
import { TOOLCHAINS, toolchainOf } from './catalog.ts';
import { EXPORT_CONDA_LIBRARIES, PACKAGE_NAME } from './conda.ts';
import { choose, copiesIn, fits, probe } from './find.ts';
import { condaReleases, install, installFromConda, unpack } from './install.ts';
import type { ToolSearch, ToolShell } from './tool-shell.ts';
import { latestThatFits, nearest, readWanted, type WantedVersion } from './versions.ts';

export interface ToolRequest {
  name: string;
  version?: string;
  components?: readonly string[];
  isPackage?: true;
  isFromAction?: true;
}

export interface ProvidedTools extends ToolPaths {
  /** A sentence for each tool that is there in another version than was asked for, and each package that is not there. */
  notes: string[];
  /** The first tool that is not there at all. */
  missing?: { tool: ToolRequest } & ToolFailure;
}

interface ToolFailure {
  /** Says which tool is missing, and which step of a workflow would install it. */
  reason: string;
  /** The output of the installation that failed, if one was tried. */
  output: string;
}

export function toolLabel({ name, version, components = [] }: ToolRequest): string {
  return [name, version, components.length > 0 && `with ${components.join(', ')}`].filter(Boolean).join(' ');
}

/** Decides for each tool where it comes from: the machine, an installation, or another version. */
export async function provideAll(shell: ToolShell, requirements: readonly ToolRequest[]): Promise<ProvidedTools> {
  const { tools = [], packages = [] } = Object.groupBy(requirements, (one) => (one.isPackage ? 'packages' : 'tools'));
  const notes: string[] = [];
  // A package manager is installed for the runtime that was chosen.
  const rank = ({ name }: ToolRequest): number => (TOOLCHAINS.get(name)?.needs ? 1 : 0);
  for (const tool of tools.toSorted((a, b) => rank(a) - rank(b))) {
    const failure = await provide(shell, tool, notes);
    if (failure) return { ...shell.paths, notes, missing: { tool, ...failure } };
  }
  const names = packages.map(({ name }) => name);
  await providePackages(shell, names, notes);
  return { ...shell.paths, notes };
}

async function providePackages(shell: ToolShell, names: readonly string[], notes: string[]): Promise<void> {
  const { valid = [], other = [] } = Object.groupBy(names, (name) => (PACKAGE_NAME.test(name) ? 'valid' : 'other'));
  for (const name of other) notes.push(`\`${name}\` is not the name of a package, so it is left out.`);
  for (const name of await unpack(shell, valid)) {
    const failure = await installFromConda(shell, { name, conda: [name], adaptConda: EXPORT_CONDA_LIBRARIES });
    if (failure) notes.push(`The package \`${name}\` could not be installed. ${advice(aptStep(name))}`);
  }
}

/** Returns what went wrong, if no version of the tool can be had. */
async function provide(shell: ToolShell, requirement: ToolRequest, notes: string[]): Promise<ToolFailure | undefined> {
  const { name, version, components = [], isFromAction } = requirement;
  const tool = toolchainOf(name);
  const wanted = components.every((part) => /^\w[\w.-]*$/.test(part)) ? readWanted(tool, version) : undefined;
  const anyVersion = { tool, wanted: readWanted(tool) as WantedVersion, components: '' };
  const request = wanted && { tool, wanted, components: components.join(' ') };
  const label = `\`${toolLabel(requirement)}\``;
  if (tool.chosenBy && shell.host[tool.chosenBy] && (await probe(shell, anyVersion))) {
    if (request && !(await fits(shell, request)))
      notes.push(`The ${name} that \`${tool.chosenBy}\` names is used in place of ${label}.`);
    return undefined;
  }
  const cause = request ? await obtain(shell, request, notes, isFromAction) : 'That is not a version or a component.';
  if (cause === undefined) return undefined;

  const { VERSION, LOWEST } = (wanted ?? anyVersion.wanted).variables;
  const fix = advice(tool.step?.(VERSION || LOWEST.replace(/(?:\.0)?\.0$/, '')));
  const used = await useNearest(shell, { ...anyVersion, wanted: wanted?.range ? wanted : anyVersion.wanted });
  if (used === undefined)
    return { reason: `${label} is not on this machine and could not be installed. ${fix}`, output: cause };
  notes.push(`${label} could not be installed, so ${`${name} ${used}`.trim()} is used. ${fix}`);
  return undefined;
}

/** Finds or installs a version that fits. Returns the output of a failure. */
async function obtain(
  shell: ToolShell,
  request: ToolSearch,
  notes: string[],
  isFromAction = false,
): Promise<string | undefined> {
  const { tool, wanted } = request;
  const { installations = [], needs, packages, conda } = tool;
  const hasCache = isFromAction && wanted.range && shell.host.RUNNER_TOOL_CACHE;
  const cache = hasCache ? installations.filter((pattern) => /RUNNER_TOOL_CACHE|JAVA_HOME_/.test(pattern)) : [];
  if ((await choose(shell, request, cache)) || (await fits(shell, request))) return undefined;
  if (await choose(shell, request, installations)) return undefined;

  const lack = needs && (await provide(shell, { name: needs }, notes));
  if (lack) return `${lack.reason}\n${lack.output}`.trim();
  if (packages && !(await probe(shell, request))) {
    await unpack(shell, packages);
    if (await fits(shell, request)) return undefined;
  }
  const cause = await install(shell, request);
  if (cause === undefined || !conda || wanted.channel) return cause;
  if (!wanted.range) return installFromConda(shell, tool);
  const releases = await condaReleases(shell, tool);
  if (typeof releases === 'string') return releases;
  const release = releases.get(latestThatFits([...releases.keys()], wanted) ?? '');
  return release ? installFromConda(shell, tool, release) : 'No release has that version.';
}

/** Settles for another version, and returns it. It is empty if the program tells none. */
async function useNearest(shell: ToolShell, request: ToolSearch): Promise<string | undefined> {
  const { tool, wanted } = request;
  const onPath = await probe(shell, request);
  if (onPath && !wanted.range) return onPath.at(-1) ?? '';
  const copies = await copiesIn(shell, request, tool.installations ?? []);
  for (const version of onPath ?? []) copies.set(version, '');
  const here = [...copies.keys()];

  const releases = tool.conda && wanted.range ? await condaReleases(shell, tool) : '';
  if (typeof releases !== 'string') {
    const version = nearest(here, [...releases.keys()], wanted) ?? '';
    const release = !copies.has(version) && releases.get(version);
    if (release && (await installFromConda(shell, tool, release)) === undefined) return release;
  }
  const version = nearest(here, [], wanted);
  const folder = version && copies.get(version);
  if (folder) shell.use(tool, folder);
  return version ?? (onPath && '');
}

/** The step is YAML on one line, so that it can be pasted from a sentence. */
function advice(step?: string): string {
  if (!step) return "Add a step that installs it before Goalkeeper's step in the workflow.";
  return `Add this before Goalkeeper's step in the workflow: \`- ${step}\``;
}
