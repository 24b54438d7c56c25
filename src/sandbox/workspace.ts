import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import semver from 'semver';
import { collect } from '../ecosystems/rules.ts';
import { fillHome, shimmedOn, writeShims } from '../environment/home.ts';
import { machineRegistries, projectSources, usesEcosystem } from '../environment/registries.ts';
import type { Mirrors } from '../git/mirrors.ts';
import { projectAt } from '../git/project.ts';
import type { Repository } from '../git/repository.ts';
import { Halt } from '../lib/errors/errors.ts';
import { type Installation, installPlaywright, offerBrowser } from './browser/provide.ts';
import { setUpBubblewrap } from './bubblewrap-setup.ts';
import { type CheckoutRules, SandboxedCheckout } from './checkout.ts';
import { type History, readHistory } from './checkout-git.ts';
import type { AllowList } from './network/allow-list.ts';
import { proxyAddress } from './network/checkout-network.ts';
import { ServiceCoordinator } from './processes/services.ts';
import { bubblewrap, noSandbox, type Sandbox } from './sandbox.ts';
import { Downloader } from './toolchains/downloader.ts';
import { type ProvidedTools, provideAll, type ToolRequest } from './toolchains/provide.ts';
import { type InstallOptions, ToolShell } from './toolchains/tool-shell.ts';

const PACKAGE_CACHES = collect(({ environment }) => environment?.caches);
const CACHE_DEPTH = Math.max(...PACKAGE_CACHES.map((path) => path.split('/').length));
const OLDEST_GIT = '2.38';
const BROWSER_INSTALL_SECONDS = 300;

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
  readonly #deletions: Promise<void>[] = [];
  readonly #openedWithoutCaches = new WeakSet<SandboxedCheckout>();
  readonly #tools = new Map<string, ProvidedTools>();
  readonly #sourcesAllowed = new Set<string>();
  readonly #closing = new AbortController();
  #playwright: Promise<Installation> | undefined;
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
    if (!version || semver.lt(`${version}.0`, `${OLDEST_GIT}.0`)) throw new Halt('unsupported_repository', tooOld);
    if (!options.isolate) return new Workspace(options, noSandbox, async () => {});
    options.allowList?.knowRegistries(await machineRegistries(options.host));
    const { program, undo } = await setUpBubblewrap(
      options.host,
      join(options.folder, 'bubblewrap'),
      options.isForFork,
    );
    return new Workspace(options, bubblewrap(program, options.host, options.folder, options.withheld), undo);
  }

  get allowList(): AllowList | undefined {
    return this.#rules.allowList;
  }

  get isForFork(): boolean {
    return this.#rules.isForFork === true;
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
    const kept = join(folder, 'caches');
    if (existsSync(kept)) await copyCaches(kept, checkout.folders.home);
    else this.#openedWithoutCaches.add(checkout);
    writeShims(checkout.folders.shims, checkout.inside, shimmedOn(host.PATH));
    offerBrowser(checkout, () => (this.#playwright ??= this.#installPlaywright()));
    // The network gets ready meanwhile. If it cannot be had, that is raised where it is first needed.
    checkout.network.forCommand().catch(() => {});
    await checkout.fill(commit, branch);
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
      const tools = await provideAll(new ToolShell(installer, downloader, host, limits), requirements);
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
    // A checkout that opens meanwhile must not start from half a copy.
    const copy = mkdtempSync(`${kept}-`);
    await copyCaches(checkout.folders.home, copy);
    if (!existsSync(kept)) renameSync(copy, kept);
    // A fork's checkout that is open already could not download them itself.
    for (const other of this.isForFork ? this.#open : [])
      if (other.isPristine && other !== checkout) await copyCaches(kept, other.folders.home);
  }

  /** Gives an idle checkout the caches that were kept since it opened. Its own files stay, and no link of its is followed. */
  async addLaterCaches(checkout: SandboxedCheckout): Promise<void> {
    const kept = join(this.#rules.folder, 'caches');
    if (!existsSync(kept) || !this.#openedWithoutCaches.delete(checkout)) return;
    const flags = ['-a', '--no-clobber', '--remove-destination'];
    await execa('cp', [...flags, '--', ...readdirSync(kept), checkout.folders.home], { cwd: kept, reject: false });
  }

  /** Ends the checkout's processes. Its installed packages can take long to delete, so only `close` waits for that. */
  async closeCheckout(checkout: SandboxedCheckout): Promise<void> {
    await checkout.close();
    this.#open.delete(checkout);
    this.#deletions.push(removeAll([dirname(checkout.folders.checkout)]));
  }

  /** Ends every process, and takes back any change to the host. */
  async close(): Promise<void> {
    this.#closing.abort();
    await this.#playwright?.catch(() => {});
    await Promise.all([...this.#open].map((checkout) => checkout.close()));
    await this.#undo();
    await Promise.all(this.#deletions);
  }

  /** Only the installer gets npm's registry, so a project in another language has no more network than before. */
  async #installPlaywright(): Promise<Installation> {
    const limits = { seconds: BROWSER_INSTALL_SECONDS, signal: this.#closing.signal };
    const tools = await this.provideTools([{ name: 'node', version: '>=20' }], limits);
    if (tools.missing) return { failure: tools.missing.reason };
    const allowList = this.allowList?.withRegistriesOf('node');
    const installer = await this.#emptyCheckout({ ...this.#rules, writesTools: true, allowList });
    installer.variables.reset(tools);
    return installPlaywright(installer, limits).finally(() => this.closeCheckout(installer));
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

/** Also deletes read-only folders, such as Go's module cache, and more paths than one command line holds. */
export async function removeAll(paths: readonly string[]): Promise<void> {
  if (!(await execa('rm', ['-rf', '--', ...paths], { stdio: 'ignore', reject: false })).failed) return;
  // `find` follows no link, where `chmod -R` would follow one that it is given.
  const script = 'find "$@" -type d ! -perm -700 -exec chmod u+rwx {} \\; ; rm -rf -- "$@"';
  await execa('xargs', ['-0', 'sh', '-c', script, 'sh'], { input: paths.join('\0'), stderr: 'ignore', reject: false });
}
