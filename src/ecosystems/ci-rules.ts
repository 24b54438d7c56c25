import type { Project, Script } from './project.ts';

/** What a command of a workflow does. */
export type Role =
  | 'test'
  | 'build'
  | 'lint'
  /** Installs something, and need not be done again when the source changes. */
  | 'install'
  /** Installs the project's own set of dependencies, in place of any earlier set. */
  | 'dependencies'
  /** Installs a copy of the source, which goes stale. */
  | 'install-source'
  /** Formats or fixes files in place. */
  | 'rewrite'
  /** Changes a manifest, a lock file or another tracked file. */
  | 'alter'
  | 'publish'
  /** Reports on what other steps measured. */
  | 'report'
  | 'benchmark'
  | 'root'
  | 'docker'
  /** Runs code that is built for another processor, system or interpreter. */
  | 'platform'
  /** Chooses the toolchain for every later command. */
  | 'switch'
  /** Fetches other code for the later steps to work on. */
  | 'clone'
  /** Fails if an earlier command changed a file. */
  | 'diff'
  /** Prepares files for a later command. */
  | 'prepare'
  /** Changes the shell's folder or variables. */
  | 'state'
  /** Has no meaning outside CI. */
  | 'none';

export interface CiTool {
  name: string;
  version?: string | undefined;
  components?: string[];
}

export interface ActionCall {
  /** An input that is missing, or that only CI knows, is `undefined`. */
  inputs: Readonly<Record<string, string | undefined>>;
  /** What follows the `@`. */
  ref: string;
  project: Project;
}

/** What an action does, in terms that work outside GitHub. */
export interface ActionEffect {
  tools?: CiTool[];
  /** Shell text, which is read like a `run` step. */
  run?: string | undefined;
  folder?: string | undefined;
  /** Variables for the later steps. */
  env?: Record<string, string>;
  /** Folders that the action puts on the PATH. */
  paths?: string[];
  /** Something that the action provides for the job's tests, and that is not available here. */
  provides?: string;
  /** `provides` names a server, which a maintainer can start in Goalkeeper's own job. */
  isServer?: boolean;
  /** Every later step of the job needs `provides`, as with an environment that holds the job's tools. */
  isForAll?: boolean;
}

export type Action = (call: ActionCall) => ActionEffect | Promise<ActionEffect>;

/** How to read one language's steps in a workflow. Patterns see a command's words, with no quotes and no folder. */
export interface CiRules {
  /** By `owner/name`, in lower case. */
  actions?: Readonly<Record<string, Action>>;
  /** The first that matches decides. */
  roles?: readonly (readonly [RegExp, Role])[];
  /** The start of a command that only says how the rest is found, such as `uv run --locked `. */
  launcher?: RegExp;
  /** A command that fixes a build folder's options, so that two jobs cannot share the folder. */
  configures?: RegExp;
  /** The tool that each program belongs to. */
  programs?: Readonly<Record<string, string>>;
  /** The tool that each official container image holds. */
  images?: Readonly<Record<string, string>>;
  /** The project's own scripts that a command starts in a folder. */
  scripts?: (words: readonly string[], folder: string, project: Project) => Promise<Script[]>;
  /** The version of a tool that the project pins for a folder, for when the workflow states none. */
  pinnedVersion?: (name: string, project: Project, folder: string) => Promise<string | undefined>;
  /** A command without the options that only work on a runner. Any other command comes back as it is. */
  adapt?: (command: string) => string;
  /** A script that states what CI leaves to the job's variables, or to its `earlier` commands. */
  explicit?: (script: string, variables: Readonly<Record<string, string>>, earlier: string) => string;
  /** A `dependencies` command in a form that keeps what another job installed, if it has one. */
  additive?: (command: string) => string | undefined;
  /** The toolchain that a `switch` command chooses. */
  chosenTool?: (command: string) => CiTool | undefined;
  /** How one command can use a second version of a tool, if it can. */
  secondVersion?: (tool: CiTool) => { setup: string; env: Record<string, string> } | undefined;
}

/** The version in a `*-version` input, or else in the file that `*-version-file` names. */
export async function versionOf(
  { inputs, project }: ActionCall,
  input: string,
  fromManifest?: (text: string) => string | undefined,
): Promise<string | undefined> {
  // Of several versions, the last becomes the default.
  const stated = inputs[`${input}-version`]?.trim().split('\n').at(-1)?.trim();
  const file = inputs[`${input}-version-file`]?.replace(/^(?:\.|\$GITHUB_WORKSPACE)\//, '');
  if (stated || !file) return stated || undefined;
  const text = await project.read(file);
  const listed = new RegExp(`^${input}(?:js|lang)?(?: +| *= *")v?(\\d[^\\s"]*)`, 'm').exec(text)?.[1];
  if (/tool-versions$|mise\.toml$/.test(file)) return listed;
  return /\.(?:json|toml|mod|work)$/.test(file) ? (fromManifest?.(text) ?? listed) : firstLine(text);
}

export function firstLine(text: string): string | undefined {
  return /^[ \t]*v?([^#\s]+)/m.exec(text)?.[1];
}

/** An action that installs one tool, at the version in one of its inputs. */
export function installs(name: string, input = 'version'): Action {
  return ({ inputs }) => ({ tools: [{ name, version: inputs[input] }] });
}

/** Parts of a command line, without the missing ones. */
export function line(...parts: (string | undefined | false)[]): string {
  return parts
    .filter(Boolean)
    .join(' ')
    .replace(/\s*\n\s*/g, ' ')
    .trim();
}
