import { readFile, stat } from 'node:fs/promises';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { UserRepository } from '../../git/user-repository.ts';
import { systemClock } from '../../lib/clock.ts';
import { InputError } from '../../lib/errors/errors.ts';
import { credentialsIn, Secrets } from '../../lib/text/secrets.ts';
import { textOfFile } from '../../lib/text/text-file.ts';
import { isSameAddress } from '../../loop/model-roles.ts';
import type { Runtime } from '../../loop/run.ts';
import { withRuntime } from '../../loop/runtime.ts';
import type { Login } from '../../model/credentials.ts';
import { providerAt } from '../../model/providers.ts';
import { inputsSchema, SCRIPT_INPUTS } from '../../settings/schema.ts';
import { resolveSettings, SETTINGS_FILE, type Settings } from '../../settings/settings.ts';

export type Flags = Partial<
  Record<'json' | 'dry-run' | 'fix', true> & Record<'last' | 'goal' | 'base' | 'follow' | 'issue' | 'action', string>
>;

export type Inputs = Record<string, string>;

const CREDENTIALS = [
  'OPENAI_API_KEY',
  'ANTHROPIC_API_KEY',
  'STRONGER_API_KEY',
  'VERIFIER_API_KEY',
  'GH_TOKEN',
  'GITHUB_TOKEN',
];
const IDENTITY = { name: 'Goalkeeper', email: 'goalkeeper@localhost' };

/** The user's repository, with what the command line and the environment say about it. */
export class Project {
  readonly repository: UserRepository;
  readonly flags: Flags;
  readonly #cancelled: AbortSignal;
  /** The repository that holds the goals and their branches. */
  readonly #store: string;

  private constructor(repository: UserRepository, flags: Flags, cancelled: AbortSignal, store = repository.gitFolder) {
    this.repository = repository;
    this.flags = flags;
    this.#cancelled = cancelled;
    this.#store = store;
  }

  static async open(flags: Flags, cancelled: AbortSignal): Promise<Project> {
    return new Project(await UserRepository.around(process.cwd(), process.env), flags, cancelled);
  }

  /** A project whose goals start from, and are stored in, the repository at `folder`. They cannot see this one. */
  keptIn(folder: string): Project {
    return new Project(this.repository, this.flags, this.#cancelled, folder);
  }

  /** The flags that are also inputs of the action. */
  get inputs(): Inputs {
    return Object.fromEntries(Object.entries(this.flags).filter(([name]) => name in inputsSchema.shape)) as Inputs;
  }

  /** `goal.yml` as it is in the working tree, so that a change can be tried before it is committed; or as it is at `commit`. */
  async settings(inputs = this.inputs, commit?: string): Promise<Settings> {
    const file = await (commit ? this.repository.readFile(commit, SETTINGS_FILE) : this.#readFile(SETTINGS_FILE));
    const resolve = (given: Inputs): Settings => resolveSettings(given, file || '', 'the flags or the environment');
    const { OPENAI_BASE_URL: url, OPENAI_MODEL: model } = process.env;
    const settings = resolve({ ...(url && { 'base-url': url }), ...(model && { model }), ...inputs });
    return settings.engine === 'claude' ? resolve(inputs) : settings;
  }

  /** `stated` is the goal's own `Base:`. */
  async baseBranch({ base }: Settings, stated?: string): Promise<{ name: string; commit: string }> {
    const name = this.flags.base ?? stated ?? (await this.repository.currentBranch()) ?? base;
    if (name === undefined) throw new InputError('No branch is checked out. Check one out, or name one with `--base`.');
    const commit = await this.repository.resolve(`refs/heads/${name}`);
    if (!commit) throw new InputError(`The branch \`${name}\` does not exist, or has no commit yet.`);
    await this.repository.requireWhole(commit);
    return { name, commit };
  }

  async withRuntime<T>(settings: Settings, work: (runtime: Runtime) => Promise<T>): Promise<T> {
    const { env } = process;
    const { root } = this.repository;
    const [origin, objectFormat, defaultBranch] = await Promise.all([
      this.repository.publicOrigin(),
      this.repository.objectFormat(),
      this.repository.trunkName(),
    ]);
    // A resumed goal's flags are remembered, so they cannot be told from the file's settings here.
    const scripts = SCRIPT_INPUTS.flatMap((name) => settings[name] ?? []).join('\n');
    const options = {
      settings,
      login: loginFor(settings, env),
      clock: systemClock,
      cancelled: this.#cancelled,
      identity: IDENTITY,
      secrets: new Secrets([
        ...[...CREDENTIALS, ...settings.env, ...settings['setup-env']].map((name) => env[name]),
        ...credentialsIn(scripts),
      ]),
      scripts,
      // The sandbox hides a job's workspace wherever it lies, and the working tree may hold secrets too.
      host: { ...env, GITHUB_WORKSPACE: root },
      run: { run: `${hostname()}:${process.pid}`, attempt: 1 },
      server: { url: this.#store, env: { PATH: env.PATH }, objectFormat },
      origin,
      withheld: this.#store === this.repository.gitFolder ? undefined : root,
      readSettingsFile: (path: string) => this.#readFile(path),
      ci: {
        defaultBranch,
        repository: /[^/:]+\/[^/]+?(?=(?:\.git)?$)/.exec(origin)?.[0],
        isLocal: true,
      },
    };
    return withRuntime(options, work);
  }

  async #readFile(name: string): Promise<string | undefined> {
    const path = join(this.repository.root, name);
    const found = await stat(path).catch(() => undefined);
    return found?.isFile() ? textOfFile(name, found.size, () => readFile(path)) : undefined;
  }
}

/** One provider's key is never sent to the other. */
export function loginFor({ engine, api, 'base-url': url }: Settings, env: NodeJS.ProcessEnv): Login {
  const isAnthropic =
    engine === 'claude' || providerAt(url).name === 'Anthropic' || (api === 'messages' && url !== env.OPENAI_BASE_URL);
  // Anthropic's compatible endpoint is set up through OpenAI's variables.
  const isMisfiled = !env.ANTHROPIC_API_KEY && env.OPENAI_API_KEY?.startsWith('sk-ant-');
  const name = isAnthropic && !isMisfiled ? 'ANTHROPIC_API_KEY' : 'OPENAI_API_KEY';
  const keyIn = (variable: string): Pick<Login, 'key' | 'keyName'> => ({
    key: env[variable] || undefined,
    keyName: `\`${variable}\``,
  });
  const keyFor: Login['keyFor'] = (role, server) => {
    const own = `${role.toUpperCase()}_API_KEY`;
    const usual = usualVariableFor(server, env);
    // The variable that the first model reads may hold the key of whichever server that model is on.
    const isFree = usual !== undefined && usual !== name && !isSameAddress(server, url);
    return keyIn(isFree && !env[own] ? usual : own);
  };
  return { ...keyIn(name), keyFor, workspace: env.ANTHROPIC_WORKSPACE_ID };
}

function usualVariableFor(url: string, { OPENAI_BASE_URL: named }: NodeJS.ProcessEnv): string | undefined {
  const { name } = providerAt(url);
  if (name === 'Anthropic') return 'ANTHROPIC_API_KEY';
  return (named ? isSameAddress(url, named) : name === 'OpenAI') ? 'OPENAI_API_KEY' : undefined;
}
