import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type ArchiveSettings, archiveSettings, dpkgStatus } from '../../environment/archives.ts';
import { type Environment, withoutUrlCredentials } from '../../environment/variables.ts';
import { type Address, matches, writeAddress, type Zone } from '../../lib/net/hosts.ts';
import type { RunOptions, SandboxedCheckout } from '../checkout.ts';
import { AllowList } from '../network/allow-list.ts';
import type { CommandResult } from '../shell.ts';

type OpenCheckout = (allowList: AllowList | undefined) => Promise<SandboxedCheckout>;

/**
 * Runs micromamba and apt in a checkout of their own, which is opened on first use. It alone may reach the archives.
 * It has no value of `setup-env`, and runs nothing that it downloads besides micromamba.
 */
export class Downloader {
  checkout: SandboxedCheckout | undefined;
  readonly #host: Environment;
  readonly #allowList: AllowList | undefined;
  readonly #open: OpenCheckout;

  constructor(host: Environment, allowList: AllowList | undefined, open: OpenCheckout) {
    this.#host = host;
    this.#allowList = allowList;
    this.#open = open;
  }

  /** The script also gets `TOOLS`, `CHANNEL` and `CONDA_PROXY`, and finds two of the machine's files in its temp folder. */
  async run(script: string, { seconds, signal, env }: RunOptions): Promise<CommandResult> {
    const { channel, certificates, hosts } = await archiveSettings(this.#host);
    const list = this.#allowList;
    if (!this.checkout) {
      this.checkout = await this.#open(list && new ArchiveList(list, hosts));
      await writeFile(join(this.checkout.folders.temp, 'conda.pem'), certificates);
      await writeFile(join(this.checkout.folders.temp, 'dpkg-status'), await dpkgStatus());
    }
    const proxy = list ? '' : withoutUrlCredentials(hosts[0]?.proxy ?? '');
    return this.checkout.run(script, {
      seconds,
      signal,
      env: { ...env, TOOLS: this.checkout.inside.tools, CHANNEL: channel, CONDA_PROXY: proxy },
      strict: true,
      network: true,
      isExact: true,
    });
  }
}

/** The run's list, and under `network: setup` the archives too. */
class ArchiveList extends AllowList {
  readonly #general: AllowList;
  readonly #hosts: ArchiveSettings['hosts'];

  constructor(general: AllowList, hosts: ArchiveSettings['hosts']) {
    super([], general.followsSetup);
    this.#general = general;
    this.#hosts = hosts;
    this.allowSources(hosts);
  }

  override admits(address: Address, zone?: Zone): boolean {
    const isArchive = this.followsSetup && this.#hosts.some((host) => matches(host, address));
    if (isArchive) this.#general.used.add(writeAddress(address));
    return isArchive || this.#general.admits(address, zone);
  }

  override proxyOf(address: Address): Environment {
    return { all_proxy: this.#hosts.find((host) => matches(host, address))?.proxy };
  }

  override lineAllowing(hosts: Iterable<string>): string {
    return this.#general.lineAllowing(hosts);
  }
}
