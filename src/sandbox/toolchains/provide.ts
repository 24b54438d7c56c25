import { randomUUID } from 'node:crypto';
import { delimiter, join } from 'node:path';
import { excerptOf } from '../../ecosystems/failure-excerpt.ts';
import { aptStep, type Toolchain } from '../../ecosystems/toolchain.ts';
import type { ToolPaths } from '../../environment/added-variables.ts';
import { installedPackages } from '../../environment/archives.ts';
import type { Environment } from '../../environment/variables.ts';
import { quote } from '../../lib/text/shell.ts';
import type { RunOptions, SandboxedCheckout } from '../checkout.ts';
import { type CommandResult, describeEnding } from '../shell.ts';
import { UNPACK_PACKAGES } from './apt.ts';
import { TOOLCHAINS, toolchainOf } from './catalog.ts';
import { EXPORT_CONDA_LIBRARIES, INSTALL_CONDA, LIST_CONDA, PACKAGE_NAME } from './conda.ts';
import type { Downloader } from './downloader.ts';
import { latestThatFits, nearest, readWanted, versionsIn, type WantedVersion } from './versions.ts';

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

export type InstallOptions = Pick<RunOptions, 'seconds' | 'signal' | 'isTrusted' | 'withSetupEnv'>;

/** A request as the tool's scripts get it. */
interface ToolSearch {
  tool: Toolchain;
  wanted: WantedVersion;
  components: string;
}

/** Folders by the version that they hold. The PATH's own copy has an empty name. */
type Copies = Map<string, string>;

export function toolLabel({ name, version, components = [] }: ToolRequest): string {
  return [name, version, components.length > 0 && `with ${components.join(', ')}`].filter(Boolean).join(' ');
}

/** Finds or installs tools, by commands in empty checkouts that can write to the tools' folder. */
export class ToolInstaller {
  readonly #tools: ProvidedTools = { folders: [], variables: {}, notes: [] };
  readonly #checkout: SandboxedCheckout;
  readonly #downloader: Downloader;
  readonly #host: Environment;
  readonly #options: InstallOptions;
  /** Each recipe has its own, so that none works only because of another's packages. */
  readonly #packageRoot: string;

  constructor(checkout: SandboxedCheckout, downloader: Downloader, host: Environment, options: InstallOptions) {
    this.#checkout = checkout;
    this.#downloader = downloader;
    this.#host = host;
    this.#options = options;
    this.#packageRoot = join(checkout.inside.tools, `packages-${randomUUID().slice(0, 8)}`);
  }

  async provideAll(requirements: readonly ToolRequest[]): Promise<ProvidedTools> {
    const { tools = [], packages = [] } = Object.groupBy(requirements, (one) => (one.isPackage ? 'packages' : 'tools'));
    // A package manager is installed for the runtime that was chosen.
    const rank = ({ name }: ToolRequest): number => (TOOLCHAINS.get(name)?.needs ? 1 : 0);
    for (const tool of tools.toSorted((a, b) => rank(a) - rank(b))) {
      const failure = await this.#provide(tool);
      if (failure) return { ...this.#tools, missing: { tool, ...failure } };
    }
    await this.#providePackages(packages.map(({ name }) => name));
    return this.#tools;
  }

  async #providePackages(names: readonly string[]): Promise<void> {
    const { valid = [], other = [] } = Object.groupBy(names, (name) => (PACKAGE_NAME.test(name) ? 'valid' : 'other'));
    const { notes } = this.#tools;
    for (const name of other) notes.push(`\`${name}\` is not the name of a package, so it is left out.`);
    for (const name of await this.#unpack(valid)) {
      const failure = await this.#installFromConda({ name, conda: [name], adaptConda: EXPORT_CONDA_LIBRARIES });
      if (failure) notes.push(`The package \`${name}\` could not be installed. ${advice(aptStep(name))}`);
    }
  }

  /** Returns what went wrong, if no version of the tool can be had. */
  async #provide(requirement: ToolRequest): Promise<ToolFailure | undefined> {
    const { name, version, components = [], isFromAction } = requirement;
    const tool = toolchainOf(name);
    const wanted = components.every((part) => /^\w[\w.-]*$/.test(part)) ? readWanted(tool, version) : undefined;
    const anyVersion = { tool, wanted: readWanted(tool) as WantedVersion, components: '' };
    const request = wanted && { tool, wanted, components: components.join(' ') };
    const label = `\`${toolLabel(requirement)}\``;
    if (tool.chosenBy && this.#host[tool.chosenBy] && (await this.#probe(anyVersion))) {
      if (request && !(await this.#fits(request)))
        this.#tools.notes.push(`The ${name} that \`${tool.chosenBy}\` names is used in place of ${label}.`);
      return undefined;
    }
    const cause = request ? await this.#obtain(request, isFromAction) : 'That is not a version or a component.';
    if (cause === undefined) return undefined;

    const { VERSION, LOWEST } = (wanted ?? anyVersion.wanted).variables;
    const fix = advice(tool.step?.(VERSION || LOWEST.replace(/(?:\.0)?\.0$/, '')));
    const used = await this.#useNearest({ ...anyVersion, wanted: wanted?.range ? wanted : anyVersion.wanted });
    if (used === undefined)
      return { reason: `${label} is not on this machine and could not be installed. ${fix}`, output: cause };
    this.#tools.notes.push(`${label} could not be installed, so ${`${name} ${used}`.trim()} is used. ${fix}`);
    return undefined;
  }

  /** Finds or installs a version that fits. Returns the output of a failure. */
  async #obtain(request: ToolSearch, isFromAction = false): Promise<string | undefined> {
    const { tool, wanted } = request;
    const { installations = [], needs, packages, conda } = tool;
    const hasCache = isFromAction && wanted.range && this.#host.RUNNER_TOOL_CACHE;
    const cache = hasCache ? installations.filter((pattern) => /RUNNER_TOOL_CACHE|JAVA_HOME_/.test(pattern)) : [];
    if ((await this.#choose(request, cache)) || (await this.#fits(request))) return undefined;
    if (await this.#choose(request, installations)) return undefined;

    const lack = needs && (await this.#provide({ name: needs }));
    if (lack) return `${lack.reason}\n${lack.output}`.trim();
    if (packages && !(await this.#probe(request))) {
      await this.#unpack(packages);
      if (await this.#fits(request)) return undefined;
    }
    const cause = await this.#install(request);
    if (cause === undefined || !conda || wanted.channel) return cause;
    if (!wanted.range) return this.#installFromConda(tool);
    const releases = await this.#condaReleases(tool);
    if (typeof releases === 'string') return releases;
    const release = releases.get(latestThatFits([...releases.keys()], wanted) ?? '');
    return release ? this.#installFromConda(tool, release) : 'No release has that version.';
  }

  /** Settles for another version, and returns it. It is empty if the program tells none. */
  async #useNearest(request: ToolSearch): Promise<string | undefined> {
    const { tool, wanted } = request;
    const onPath = await this.#probe(request);
    if (onPath && !wanted.range) return onPath.at(-1) ?? '';
    const copies = await this.#copiesIn(request, tool.installations ?? []);
    for (const version of onPath ?? []) copies.set(version, '');
    const here = [...copies.keys()];

    const releases = tool.conda && wanted.range ? await this.#condaReleases(tool) : '';
    if (typeof releases !== 'string') {
      const version = nearest(here, [...releases.keys()], wanted) ?? '';
      const release = !copies.has(version) && releases.get(version);
      if (release && (await this.#installFromConda(tool, release)) === undefined) return release;
    }
    const version = nearest(here, [], wanted);
    const folder = version && copies.get(version);
    if (folder) this.#use(tool, folder);
    return version ?? (onPath && '');
  }

  /** The tool's versions, on the PATH or in `folder`. `undefined` means that it is not there. */
  async #probe(request: ToolSearch, folder?: string): Promise<string[] | undefined> {
    const { name, probe = `${quote(name)} --version | sed -n 1p`, homeVariable } = request.tool;
    const within = ['PATH=$TOOL/bin:$PATH', ...(homeVariable ? [`export ${homeVariable}=$TOOL`] : [])];
    const script = ['exec 2>/dev/null', ...(folder ? within : []), probe].join('\n');
    const { exitCode, output } = await this.#run(script, request, { TOOL: folder ?? '' });
    return exitCode === 0 ? versionsIn(request.tool, output) : undefined;
  }

  async #fits(request: ToolSearch): Promise<boolean> {
    const { tool, wanted } = request;
    if (wanted.channel && !tool.knowsChannels) return false;
    const versions = await this.#probe(request);
    return versions !== undefined && (!wanted.range || latestThatFits(versions, wanted) !== undefined);
  }

  async #copiesIn(request: ToolSearch, patterns: readonly string[]): Promise<Copies> {
    const copies: Copies = new Map();
    if (patterns.length === 0) return copies;
    const list = `for folder in ${patterns.join(' ')}; do [ ! -d "$folder/bin" ] || echo "$folder"; done`;
    for (const folder of new Set((await this.#run(list, request)).output.split('\n').filter(Boolean))) {
      const [version] = (await this.#probe(request, folder)) ?? [];
      if (version && !copies.has(version)) copies.set(version, folder);
    }
    return copies;
  }

  async #choose(request: ToolSearch, patterns: readonly string[]): Promise<boolean> {
    if (request.wanted.channel) return false;
    const copies = await this.#copiesIn(request, patterns);
    const chosen = copies.get(latestThatFits([...copies.keys()], request.wanted) ?? '');
    if (chosen) this.#use(request.tool, chosen);
    return chosen !== undefined;
  }

  /** Installs a tool in its own way. Returns the output of a failure. */
  async #install(request: ToolSearch): Promise<string | undefined> {
    const { tool, wanted } = request;
    if (!tool.install) return '';
    const listed = tool.releases ? await this.#run(tool.releases, request) : undefined;
    if (listed && listed.exitCode !== 0) return failureOf(listed);
    const release = listed && !wanted.channel ? latestThatFits(versionsIn(tool, listed.output), wanted) : '';
    if (listed && !release) return 'No release has that version.';

    const folder = join(this.#checkout.inside.tools, `${tool.name}-${randomUUID().slice(0, 8)}`);
    const script = `mkdir "$TOOL"\ncd "$(mktemp -d)"\n${tool.install}`;
    const installed = await this.#run(script, request, { TOOL: folder, RELEASE: release ?? '' });
    if (installed.exitCode !== 0) return failureOf(installed);
    // The latest package manager may not run on an old runtime.
    if (!(await this.#probe(request, folder))) return 'It was installed, but it does not start.';
    this.#use(tool, folder);
    return undefined;
  }

  /** conda-forge's spelling of each version, or the output of a failure. */
  async #condaReleases(tool: Toolchain): Promise<Map<string, string> | string> {
    const listed = await this.#download(LIST_CONDA, { NAME: tool.conda?.[0] ?? '' });
    if (listed.exitCode !== 0) return failureOf(listed);
    const written = listed.output.match(/^[\d.]+$/gm) ?? [];
    return new Map(written.flatMap((release) => versionsIn(tool, release).map((version) => [version, release])));
  }

  /** Returns the output of a failure. */
  async #installFromConda(tool: Toolchain, release = ''): Promise<string | undefined> {
    const { name, conda = [], adaptConda = '', anyMinor } = tool;
    const folder = join(this.#checkout.inside.tools, `${name}@${release}`);
    const env = { TOOL: folder, NAMES: conda.join(' '), RELEASE: anyMinor ? release.replace(/\..*/, '.*') : release };
    const installed = await this.#download(`${INSTALL_CONDA}\n${adaptConda}`, env);
    if (installed.exitCode !== 0) return failureOf(installed);
    this.#tools.folders.unshift(join(folder, 'bin'));
    this.#takeExports(installed.output);
    return undefined;
  }

  /** Unpacks the distribution's packages, and returns the names of those that cannot be had. */
  async #unpack(names: readonly string[]): Promise<string[]> {
    if (names.length === 0) return [];
    const installed = await installedPackages();
    const absent = names.filter((name) => !installed.has(name));
    if (absent.length === 0) return [];
    const script = [UNPACK_PACKAGES, ...[...TOOLCHAINS.values()].flatMap((tool) => tool.adaptPackages ?? [])];
    const env = { NAMES: absent.join(' '), ROOT: this.#packageRoot };
    const { exitCode, output } = await this.#download(script.join('\n'), env);
    if (exitCode !== 0) return absent;
    this.#takeExports(output);
    return absent.filter((name) => output.split('\n').includes(`lacks ${name}`));
  }

  /** Takes the lines `export NAME=value` of a script's output. A search path gains a folder, and keeps the others. */
  #takeExports(output: string): void {
    const { folders, variables } = this.#tools;
    for (const [, name = '', value = ''] of output.matchAll(/^export (\w+)=(.*)$/gm)) {
      const inherited = /^(?:LD_LIBRARY|PKG_CONFIG)_PATH$/.test(name) ? this.#host[name] : undefined;
      const earlier = /(?:PATH|LIB)$/.test(name) ? (variables[name] ?? inherited)?.split(delimiter) : undefined;
      if (name !== 'PATH') variables[name] = [...new Set([...(earlier ?? []), value])].join(delimiter);
      else if (!folders.includes(value)) folders.push(value);
    }
    this.#checkout.variables.reset(this.#tools);
  }

  #use({ homeVariable }: Toolchain, folder: string): void {
    this.#tools.folders.unshift(join(folder, 'bin'));
    if (homeVariable) this.#tools.variables[homeVariable] = folder;
    this.#checkout.variables.reset(this.#tools);
  }

  #download(script: string, env: Record<string, string>): Promise<CommandResult> {
    return this.#downloader.run(script, { ...this.#options, env });
  }

  #run(script: string, { wanted, components }: ToolSearch, more: Record<string, string> = {}): Promise<CommandResult> {
    const env = { ...wanted.variables, COMPONENTS: components, ...more };
    return this.#checkout.run(script, { ...this.#options, env, strict: true, network: true, isExact: true });
  }
}

function failureOf(result: CommandResult): string {
  return `${excerptOf(result.output)}\n${describeEnding(result)}`.trim();
}

/** The step is YAML on one line, so that it can be pasted from a sentence. */
function advice(step?: string): string {
  if (!step) return "Add a step that installs it before Goalkeeper's step in the workflow.";
  return `Add this before Goalkeeper's step in the workflow: \`- ${step}\``;
}
