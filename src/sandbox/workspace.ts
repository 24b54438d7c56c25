import { existsSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { collect } from '../ecosystems/rules.ts';
import { fillHome, shimmedOn, writeShims } from '../environment/home.ts';
import { machineRegistries, projectSources, usesEcosystem } from '../environment/registries.ts';
import type { Mirrors } from '../git/mirrors.ts';
import { projectAt } from '../git/project.ts';
import type { Repository } from '../git/repository.ts';
import { Halt } from '../lib/errors/errors.ts';
import { setUpBubblewrap } from './bubblewrap-setup.ts';
import { type CheckoutRules, SandboxedCheckout } from './checkout.ts';
import { type History, readHistory } from './checkout-git.ts';
import type { AllowList } from './network/allow-list.ts';
import { proxyAddress } from './network/checkout-network.ts';
import { ServiceCoordinator } from './processes/services.ts';
import { bubblewrap, noSandbox, type Sandbox } from './sandbox.ts';
import { Downloader } from './toolchains/downloader.ts';
import { type InstallOptions, type ProvidedTools, ToolInstaller, type ToolRequest } from './toolchains/provide.ts';

const PACKAGE_CACHES = collect(({ environment }) => environment?.caches);
const CACHE_DEPTH = Math.max(...PACKAGE_CACHES.map((path) => path.split('/').length));
const OLDEST_GIT = '2.38';

type OwnRules = 'sandbox' | 'history' | 'serviceCoordinator' | 'writesTools' | 'borrowedNetwork';

export interface WorkspaceOptions extends Omit<CheckoutRules, OwnRules> {
  folder: string;
  repository: Repository;
  mirrors?: Mirrors;
  isolate: boolean;
  /** A folder of the host of which commands see nothing, even if it holds tools. */
  withheld?: string;
  /** The tags and the origin's branches that checkouts show. */
  refs?: () => Promise<History['refs']>;
}

/** For a checkout whose commands are only being tried: it lacks the values of `env`, or those of `setup-env` too. */
export type Withheld = 'env' | 'all';

/** Opens a run's checkouts, and deletes them. */
export class Workspace {
  readonly #rules: WorkspaceOptions & CheckoutRules;
  readonly #undo: () => Promise<unknown>;
  readonly #open = new Set<SandboxedCheckout>();
  readonly #tools = new Map<string, ProvidedTools>();
  readonly #sourcesAllowed = new Set<string>();
  #checkouts = 0;

  private constructor(options: WorkspaceOptions, sandbox: Sandbox, undo: () => Promise<unknown>) {
    const history = async (): Promise<History> =>
      readHistory(options.repository, (await options.refs?.()) ?? new Map());
    this.#rules = { ...options, sandbox, history, serviceCoordinator: new ServiceCoordinator() };
    this.#undo = undo;
  }

  static async open(options: WorkspaceOptions): Promise<Workspace> {
    const version = /\d+\.\d+/.exec(await options.repository.git(['version']))?.[0] ?? '';
    const tooOld = `This machine has git ${version}; Goalkeeper needs ${OLDEST_GIT} or later.`;
    if (version.localeCompare(OLDEST_GIT, 'en', { numeric: true }) < 0)
      throw new Halt('unsupported_repository', tooOld);
    if (!options.isolate) return new Workspace(options, noSandbox, async () => {});
    options.allowList?.knowRegistries(await machineRegistries(options.host));
    const { program, undo } = await setUpBubblewrap(options.host, join(options.folder, 'bubblewrap'));
    return new Workspace(options, bubblewrap(program, options.host, options.folder, options.withheld), undo);
  }

  get allowList(): AllowList | undefined {
    return this.#rules.allowList;
  }

  get mirrors(): Mirrors | undefined {
    return this.#rules.mirrors;
  }

  /** Under `network: setup`, allows the registries and the submodules' servers of a trusted commit. */
  async allowSourcesOf(commit: string): Promise<void> {
    const { repository, allowList, origin } = this.#rules;
    if (!allowList?.followsSetup || this.#sourcesAllowed.has(commit)) return;
    const project = projectAt(repository, commit, await repository.files(commit));
    allowList.allowRegistries((ecosystem) => usesEcosystem(project, ecosystem));
    allowList.allowSources(await projectSources(project, origin));
    this.#sourcesAllowed.add(commit);
  }

  /** A fresh checkout of `commit`, with a fresh home and temp folder. */
  async openCheckout(
    commit: string,
    branch: string,
    signal?: AbortSignal,
    withheld?: Withheld,
  ): Promise<SandboxedCheckout> {
    const { folder, host } = this.#rules;
    const rules = { ...this.#rules, ...(withheld && { passed: [] }), ...(withheld === 'all' && { passedToSetup: [] }) };
    const checkout = await this.#emptyCheckout(rules, signal);
    await copyCaches(join(folder, 'caches'), checkout.folders.home);
    writeShims(checkout.folders.shims, checkout.inside, shimmedOn(host.PATH));
    await checkout.workTree.create(commit);
    await checkout.setHead(commit, branch);
    return checkout;
  }

  /** Finds or installs the tools, once in a run. Every checkout can read them, and none can change them. */
  async provideTools(
    requirements: readonly ToolRequest[],
    limits: InstallOptions,
    asking?: SandboxedCheckout,
  ): Promise<ProvidedTools> {
    if (requirements.length === 0) return { folders: [], variables: {}, notes: [] };
    const key = JSON.stringify(requirements, ['name', 'version', 'components', 'isPackage', 'isFromAction']);
    const known = this.#tools.get(key);
    if (known) return known;
    const borrowedNetwork = asking?.isPristine ? asking.network : undefined;
    const installer = await this.#emptyCheckout({ ...this.#rules, writesTools: true, borrowedNetwork });
    const { host } = this.#rules;
    const downloader = new Downloader(host, this.allowList, (allowList) =>
      this.#emptyCheckout({ ...this.#rules, writesTools: true, allowList }),
    );
    const startedAt = Date.now();
    using refusals = this.allowList?.watchRefusals();
    try {
      const tools = await new ToolInstaller(installer, downloader, host, limits).provideAll(requirements);
      // A host that was refused may yet be learnt, and the right version installed then.
      const isFinal = limits.isTrusted || !refusals?.hosts.size || tools.notes.length === 0;
      if (!tools.missing && isFinal) this.#tools.set(key, tools);
      return tools;
    } finally {
      await installer.scrub(Object.values(installer.setupEnv), startedAt);
      await this.closeCheckout(installer);
      if (downloader.checkout) await this.closeCheckout(downloader.checkout);
    }
  }

  /** Later checkouts start from this checkout's downloads. Only for a checkout that no worker's code has run in. */
  async keepCachesOf(checkout: SandboxedCheckout): Promise<void> {
    const kept = join(this.#rules.folder, 'caches');
    if (existsSync(kept)) return;
    mkdirSync(kept);
    await copyCaches(checkout.folders.home, kept);
  }

  async closeCheckout(checkout: SandboxedCheckout): Promise<void> {
    await checkout.close();
    this.#open.delete(checkout);
    await removeAll([dirname(checkout.folders.checkout)]);
  }

  /** Ends every process, and takes back any change to the host. */
  async close(): Promise<void> {
    await Promise.all([...this.#open].map((checkout) => checkout.close()));
    await this.#undo();
  }

  async #emptyCheckout(rules: CheckoutRules, signal?: AbortSignal): Promise<SandboxedCheckout> {
    const { folder, repository } = this.#rules;
    const { host, passed, passedToSetup = [], allowList } = rules;
    const root = join(folder, `checkout-${++this.#checkouts}`);
    const own = {
      checkout: join(root, 'repo'),
      home: join(root, 'home'),
      temp: join(root, 'tmp'),
      logs: join(root, 'logs'),
      shims: join(root, 'shims'),
      tools: join(folder, 'tools'),
    };
    for (const path of Object.values(own)) mkdirSync(path, { recursive: true });
    const objects = join(repository.folder, 'objects');
    const checkout = new SandboxedCheckout(rules, { ...own, repository: repository.folder, objects }, signal);
    await fillHome(
      own.home,
      checkout.inside.home,
      host,
      [...passed, ...passedToSetup],
      allowList && proxyAddress(allowList),
    );
    this.#open.add(checkout);
    return checkout;
  }
}

/** `find` follows no link on the way, so a cache folder that was replaced by one is not copied. */
async function copyCaches(from: string, to: string): Promise<void> {
  if (!PACKAGE_CACHES.some((path) => existsSync(join(from, path)))) return;
  const anyCache = PACKAGE_CACHES.flatMap((path) => ['-o', '-path', `./${path}`]).slice(1);
  const copy = ['-exec', 'cp', '-a', '--parents', '{}', to, ';'];
  await execa('find', ['.', '-maxdepth', String(CACHE_DEPTH), '-type', 'd', '(', ...anyCache, ')', ...copy], {
    cwd: from,
    reject: false,
  });
}

/** Also deletes read-only folders, such as Go's module cache. */
export async function removeAll(paths: readonly string[]): Promise<void> {
  // `find` follows no link, where `chmod -R` would follow one that it is given.
  const unlock = 'find "$@" -type d -exec chmod u+rwx {} \\;';
  const input = paths.join('\0');
  await execa('xargs', ['-0', 'sh', '-c', `rm -rf -- "$@" || { ${unlock}; rm -rf -- "$@"; }`, 'sh'], {
    input,
    reject: false,
  });
}
