import { join } from 'node:path';
import { excerptOf } from '../../ecosystems/failure-excerpt.ts';
import { collect } from '../../ecosystems/rules.ts';
import { fromGoModule, fromPypi, type Toolchain } from '../../ecosystems/toolchain.ts';
import type { ToolPaths } from '../../environment/added-variables.ts';
import { quote } from '../../lib/text/shell.ts';
import type { RunOptions, SandboxedCheckout } from '../checkout.ts';
import { type CommandResult, describeEnding } from '../shell.ts';
import { latestThatFits, readWanted, versionsIn, type WantedVersion } from './versions.ts';

/** Tools that projects in any language use. Each comes from a package that its own makers publish. */
const COMMON: readonly Toolchain[] = [
  { name: 'cmake', action: 'lukka/get-cmake', ...fromPypi('cmake', ['cmake', 'ctest', 'cpack']) },
  { name: 'ninja', action: 'lukka/get-cmake', ...fromPypi('ninja') },
  { name: 'meson', action: 'actions/setup-python', ...fromPypi('meson') },
  { name: 'typos', action: 'taiki-e/install-action', ...fromPypi('typos') },
  { name: 'task', action: 'go-task/setup-task', ...fromGoModule('github.com/go-task/task/v3/cmd/task') },
  {
    name: 'just',
    action: 'extractions/setup-just',
    needs: 'rust',
    install: 'cargo install --quiet --locked --root "$TOOL" ${BOUNDS:+--version "$BOUNDS"} just',
  },
  {
    name: 'pwsh',
    action: 'actions/setup-dotnet',
    needs: 'dotnet',
    install: 'dotnet tool install --tool-path "$TOOL/bin" ${LOWEST:+--version "$LOWEST"} PowerShell',
  },
];

export const TOOLCHAINS: ReadonlyMap<string, Toolchain> = new Map(
  [...collect(({ environment }) => environment?.toolchains), ...COMMON].map((tool) => [tool.name, tool]),
);

export interface ToolRequest {
  name: string;
  version?: string;
  components?: readonly string[];
}

export interface ProvidedTools extends ToolPaths {
  /** A sentence for each tool that is there in another version than was asked for. */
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

export function toolLabel({ name, version, components = [] }: ToolRequest): string {
  return [name, version, components.length > 0 && `with ${components.join(', ')}`].filter(Boolean).join(' ');
}

/** Finds or installs tools, by commands in an empty checkout that can write to the tools' folder. */
export class ToolInstaller {
  readonly #tools: ProvidedTools = { folders: [], variables: {}, notes: [] };
  readonly #checkout: SandboxedCheckout;
  readonly #options: InstallOptions;

  constructor(checkout: SandboxedCheckout, options: InstallOptions) {
    this.#checkout = checkout;
    this.#options = options;
  }

  async provideAll(requirements: readonly ToolRequest[]): Promise<ProvidedTools> {
    // A package manager is installed for the runtime that was chosen.
    const rank = ({ name }: ToolRequest): number => (TOOLCHAINS.get(name)?.needs ? 1 : 0);
    for (const tool of requirements.toSorted((a, b) => rank(a) - rank(b))) {
      const failure = await this.#provide(tool);
      if (failure) return { ...this.#tools, missing: { tool, ...failure } };
    }
    return this.#tools;
  }

  /** Returns what went wrong, if no version of the tool can be had. */
  async #provide(requirement: ToolRequest): Promise<ToolFailure | undefined> {
    const { name, version, components = [] } = requirement;
    const tool = TOOLCHAINS.get(name) ?? unlistedTool(name);
    const wanted = components.every((part) => /^\w[\w.-]*$/.test(part)) ? readWanted(tool, version) : undefined;
    const anyVersion = { tool, wanted: readWanted(tool) as WantedVersion, components: '' };
    const request = wanted && { tool, wanted, components: components.join(' ') };
    if (request && ((await this.#fits(request)) || (await this.#chooseInstalled(request)))) return undefined;
    const cause = request ? await this.#install(request) : 'That is not a version or a component.';
    if (cause === undefined) return undefined;

    const label = `\`${toolLabel(requirement)}\``;
    const step = tool.action ? `a step with \`${tool.action}\`` : 'a step that installs it';
    const fix = `Add ${step} before Goalkeeper's step in the workflow.`;
    const present = await this.#probe(anyVersion);
    if (!present)
      return { reason: `${label} is not on this machine and could not be installed. ${fix}`, output: cause };
    const used = [name, ...present.slice(-1)].join(' ');
    this.#tools.notes.push(`${label} could not be installed, so this machine's ${used} is used. ${fix}`);
    return undefined;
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

  async #chooseInstalled(request: ToolSearch): Promise<boolean> {
    const { tool, wanted } = request;
    if (!tool.installations || wanted.channel) return false;
    const list = `for folder in ${tool.installations.join(' ')}; do [ ! -d "$folder/bin" ] || echo "$folder"; done`;
    const folders = new Set((await this.#run(list, request)).output.split('\n').filter(Boolean));
    const byVersion = new Map<string, string>();
    for (const folder of folders) {
      const [version] = (await this.#probe(request, folder)) ?? [];
      // A folder that lacks the program shows the PATH's version, which is known not to fit.
      if (version && !byVersion.has(version)) byVersion.set(version, folder);
    }
    const chosen = byVersion.get(latestThatFits([...byVersion.keys()], wanted) ?? '');
    if (chosen) this.#use(tool, chosen);
    return chosen !== undefined;
  }

  /** Returns the output of a failure. */
  async #install(request: ToolSearch): Promise<string | undefined> {
    const { tool, wanted } = request;
    if (!tool.install) return '';
    const failure = (result: CommandResult): string => `${excerptOf(result.output)}\n${describeEnding(result)}`.trim();
    const lack = tool.needs && (await this.#provide({ name: tool.needs }));
    if (lack) return `${lack.reason}\n${lack.output}`.trim();

    const listed = tool.releases ? await this.#run(tool.releases, request) : undefined;
    if (listed && listed.exitCode !== 0) return failure(listed);
    const release = listed && !wanted.channel ? latestThatFits(versionsIn(tool, listed.output), wanted) : '';
    if (listed && !release) return 'No release has that version.';

    const template = join(this.#checkout.inside.tools, `${tool.name}-XXXXXX`);
    const made = await this.#run(`mktemp -d ${quote(template)}`, request);
    if (made.exitCode !== 0) return failure(made);
    const folder = made.output.trim();
    const script = `cd "$(mktemp -d)"\n${tool.install}`;
    const installed = await this.#run(script, request, { TOOL: folder, RELEASE: release ?? '' });
    if (installed.exitCode !== 0) return failure(installed);
    // The latest package manager may not run on an old runtime.
    if (!(await this.#probe(request, folder))) return 'It was installed, but it does not start.';
    this.#use(tool, folder);
    return undefined;
  }

  #use({ homeVariable }: Toolchain, folder: string): void {
    this.#tools.folders.unshift(join(folder, 'bin'));
    if (homeVariable) this.#tools.variables[homeVariable] = folder;
    this.#checkout.variables.reset(this.#tools);
  }

  #run(script: string, { wanted, components }: ToolSearch, more: Record<string, string> = {}): Promise<CommandResult> {
    const env = { ...wanted.variables, COMPONENTS: components, ...more };
    return this.#checkout.run(script, { ...this.#options, env, strict: true, network: true, isExact: true });
  }
}

/** A program that the catalog lacks can only be looked for. */
function unlistedTool(name: string): Toolchain {
  const program = quote(name.replaceAll('\0', ''));
  return { name, action: '', probe: `command -v -- ${program} >/dev/null\n${program} --version | sed -n 1p || true` };
}
