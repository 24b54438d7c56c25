import { randomUUID } from 'node:crypto';
import { delimiter, join } from 'node:path';
import type { Toolchain } from '../../ecosystems/toolchain.ts';
import type { ToolPaths } from '../../environment/added-variables.ts';
import type { Environment } from '../../environment/variables.ts';
import type { RunOptions, SandboxedCheckout } from '../checkout.ts';
import type { CommandResult } from '../shell.ts';
import type { Downloader } from './downloader.ts';
import type { WantedVersion } from './versions.ts';

export type InstallOptions = Pick<RunOptions, 'seconds' | 'signal' | 'isTrusted' | 'withSetupEnv'>;

/** A request as the tool's scripts get it. */
export interface ToolSearch {
  tool: Toolchain;
  wanted: WantedVersion;
  components: string;
}

/** Runs the tools' scripts in empty checkouts that can write to the tools' folder. Each sees the tools chosen before it. */
export class ToolShell {
  readonly paths: ToolPaths = { folders: [], variables: {} };
  readonly host: Environment;
  /** Each recipe has its own, so that none works only because of another's packages. */
  readonly packageRoot: string;
  readonly #checkout: SandboxedCheckout;
  readonly #downloader: Downloader;
  readonly #options: InstallOptions;

  constructor(checkout: SandboxedCheckout, downloader: Downloader, host: Environment, options: InstallOptions) {
    this.#checkout = checkout;
    this.#downloader = downloader;
    this.host = host;
    this.#options = options;
    this.packageRoot = this.folder(`packages-${randomUUID().slice(0, 8)}`);
  }

  folder(name: string): string {
    return join(this.#checkout.inside.tools, name);
  }

  run(script: string, { wanted, components }: ToolSearch, more: Record<string, string> = {}): Promise<CommandResult> {
    const env = { ...wanted.variables, COMPONENTS: components, ...more };
    return this.#checkout.run(script, { ...this.#options, env, strict: true, network: true, isExact: true });
  }

  download(script: string, env: Record<string, string>): Promise<CommandResult> {
    return this.#downloader.run(script, { ...this.#options, env });
  }

  use({ homeVariable }: Toolchain, folder: string): void {
    this.paths.folders.unshift(join(folder, 'bin'));
    if (homeVariable) this.paths.variables[homeVariable] = folder;
    this.#checkout.variables.reset(this.paths);
  }

  /** Takes the lines `export NAME=value` of a script's output. A search path gains a folder, and keeps the others. */
  takeExports(output: string): void {
    const { folders, variables } = this.paths;
    for (const [, name = '', value = ''] of output.matchAll(/^export (\w+)=(.*)$/gm)) {
      const inherited = /^(?:LD_LIBRARY|PKG_CONFIG)_PATH$/.test(name) ? this.host[name] : undefined;
      const earlier = /(?:PATH|LIB)$/.test(name) ? (variables[name] ?? inherited)?.split(delimiter) : undefined;
      if (name !== 'PATH') variables[name] = [...new Set([...(earlier ?? []), value])].join(delimiter);
      else if (!folders.includes(value)) folders.push(value);
    }
    this.#checkout.variables.reset(this.paths);
  }
}
