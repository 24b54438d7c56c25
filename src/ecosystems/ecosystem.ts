import { quote } from '../lib/text/shell.ts';
import type { CiRules } from './ci-rules.ts';
import type { ConventionRules } from './convention-rules.ts';
import type { MutationRules } from './mutants/language.ts';
import type { Project, Script } from './project.ts';
import type { SelectionRules } from './selection-rules.ts';
import type { TestReport } from './test-report.ts';
import type { Shim, Toolchain } from './toolchain.ts';

/**
 * What Goalkeeper knows of one language and its tools. Only the name is required. Apart from `conventions`, the
 * rules of all ecosystems apply to every repository. A pattern that is only matched must not have the `g` flag.
 */
export interface Ecosystem {
  /** The name of the ecosystem's folder. */
  name: string;
  conventions?: ConventionRules;
  /** How to read the ecosystem's actions and commands in a GitHub workflow. */
  ci?: CiRules;
  files?: FileRules;
  commands?: CommandRules;
  output?: OutputRules;
  selection?: SelectionRules;
  source?: SourceRules;
  mutation?: MutationRules;
  environment?: EnvironmentRules;
}

/** The `after` text of a file, with the part that judges the work taken from its `before` text. */
export type Restorer = (before: string, after: string) => string;

export interface FileRules {
  /** Endings of source files, such as `.py`. */
  extensions?: readonly string[];
  /** Globs, at any depth, for files that say how tests and linters run, or that a runner loads unasked. */
  configuration?: readonly string[];
  /** Globs, at any depth, for tests that the common names (`tests/`, `*_test.*`, `*.spec.*`) do not cover. */
  tests?: readonly string[];
  /** Paths where a new file would be loaded in place of the test runner. */
  shadowsRunner?: RegExp;
  /** By file name: files with both dependencies, which the worker may change, and test settings, which it may not. */
  manifests?: Readonly<Record<string, Restorer>>;
  /** By file name: the old manifest with the new one's dependencies, and nothing else of it that could run. */
  dependenciesOnly?: Readonly<Record<string, Restorer>>;
  /** Paths that pin dependencies, beyond the manifests, `*.lock` and `*-lock.*`. */
  lockFiles?: RegExp;
  /** For a language that keeps unit tests inside its source files. */
  inlineTests?: Restorer;
  /** Names of folders that tools fill, and that are never committed. */
  generated?: readonly string[];
  /** Whether the project ships this source file as a way in, so that a check which runs it is running the product. */
  isEntryPoint?: (path: string, project: Project) => Promise<boolean> | boolean;
}

/** One program's command line, without the wrappers before it. */
export interface Invocation {
  /** The program, without its folder. */
  name: string;
  args: readonly string[];
  /** The arguments that are neither options nor the files that options load. */
  operands: readonly string[];
}

export interface Launch {
  /** The name that `analysers` and `testRunners` are matched against, such as `cargo test`. */
  program: string;
  /** The file that the program runs, which may be the project's. */
  file?: string;
}

export interface ScriptRunner {
  programs: RegExp;
  /** The scripts that `names` may start. `resolve` finds a file from the caller's folder. */
  scripts: (
    names: readonly string[],
    project: Project,
    resolve: (path: string) => string | undefined,
  ) => Promise<Script[]>;
}

export interface CommandRules {
  /** Programs whose name alone shows that a line of a goal is a command. */
  tools?: readonly string[];
  /** Programs that run the rest of their command line, such as `npx`. */
  wrappers?: RegExp;
  /** The start of a command that only says how its tool is found, such as `python -m `. */
  launcher?: RegExp;
  /** Programs that run the file that is their first operand. */
  interpreters?: RegExp;
  /** What an interpreter may add to a path to find the file. */
  pathEndings?: readonly string[];
  /** Options whose value is a file to load, beyond the common ones such as `--config`. */
  fileOptions?: RegExp;
  /** What a command line starts, where that is neither the program itself nor an interpreter's first operand. */
  launch?: (invocation: Invocation) => Launch | undefined;
  scriptRunner?: ScriptRunner;
  /** Programs that read the code and run no test. */
  analysers?: RegExp;
  /** Programs whose report covers every test that they run. */
  testRunners?: RegExp;
  /** Whether the project has what these words name, or `undefined` if they are not this ecosystem's command. */
  exists?: (words: readonly string[], project: Project) => Promise<boolean | undefined> | boolean | undefined;
  /** A check, changed so that its runner names each test. Any other command comes back as it is. */
  withTestNames?: (command: string) => string;
}

/** Recognises one runner's ordinary output. */
export type Reader = (output: string) => TestReport | undefined;

export interface OutputRules {
  readers?: readonly Reader[];
  /** What a tool that runs several packages at once puts before each package's lines. */
  linePrefixes?: (output: string) => string[];
  /** Output of a runner whose JUnit files say more than it prints. */
  prefersJunit?: RegExp;
  /** The start of the line, after any indentation, where a runner begins to describe its failures. */
  failureStart?: RegExp;
  /** Whole lines, after any indentation, that cost tokens and explain nothing. */
  noise?: RegExp;
  /** The project has no script or target of that name. */
  missingScript?: RegExp;
  /** The file to run does not exist. */
  missingFile?: RegExp;
  /** A tool is not installed, though the shell found the command. The first group is its name. */
  missingProgram?: RegExp;
  /** A package that the code loads is not installed. The first group is its name, which `installer` takes. */
  missingDependency?: { pattern: RegExp; installer: string };
  /** The code has no function or class of some name, which is the first group that matched. */
  missingName?: RegExp;
  /** An install refuses a lock file that does not match its manifest. */
  staleLock?: RegExp;
  /** Names of tests that are examples in the documentation. */
  docTestName?: RegExp;
}

/** Patterns for one line of code. */
export interface SourceRules {
  /** Ends the process as a success. */
  exitsCleanly?: RegExp;
  /** Holds text that reads like a runner's report. */
  imitatesRunner?: RegExp;
  /** Detects the test runner, or changes how it judges. */
  touchesRunner?: RegExp;
  /** An example in the documentation that runs as a test. */
  docExample?: RegExp;
  /** The paths that a file's text imports without quoting them. */
  imports?: (source: string) => string[];
}

/** A settings file that may name a package mirror. */
export interface MirrorFile {
  path: string;
  /** A variable that gives the file another place on the host. */
  variable?: string;
  /** Keeps the keys that it knows to be addresses, so an unknown kind of credential is dropped too. */
  filter: (text: string, passed: readonly string[]) => string;
}

export interface ProxyAddress {
  url: string;
  host: string;
  port: number;
  /** The hosts that are reached without the proxy. */
  direct: readonly string[];
}

/** Paths are relative to the home folder. Commands get a private home. */
export interface EnvironmentRules {
  /** The host's variables that name a file or folder which builds need to read. */
  pathVariables?: RegExp;
  /** The host's other variables that say how to reach tools and registries. Never one that holds a secret. */
  settings?: RegExp;
  /** Toolchains that look for themselves under the home, by the variable that points them elsewhere. */
  homeToolchains?: Readonly<Record<string, string>>;
  /** Dot folders that hold a toolchain and no login. */
  versionManagers?: readonly string[];
  /** Names of files in a toolchain's folder that may hold a login. */
  credentials?: readonly string[];
  /** Folders that go first on the PATH. */
  programFolders?: readonly string[];
  /** Variables that every command gets. They only say where things go, since a check must behave as it does in CI. */
  variables?: (home: string) => Record<string, string>;
  /** Variables that only the models' own commands get. */
  agentVariables?: Readonly<Record<string, string>>;
  /** Settings files that a private home starts with, by path. */
  homeFiles?: (home: string) => Record<string, string>;
  shims?: readonly Shim[];
  toolchains?: readonly Toolchain[];
  /** What test runners write for themselves. These paths start with `repo/`, `home/` or `tmp/`. */
  runnerCaches?: RegExp;
  /** Logs, locks and counters that tools keep up, and that change no result. */
  bookkeeping?: RegExp;
  /** Folders of downloads that later checkouts start from. */
  caches?: readonly string[];
  mirrors?: readonly MirrorFile[];
  /**
   * Settings that point the tools at a proxy, where they ignore the usual variables or their own settings outrank
   * those.
   */
  proxied?: (proxy: ProxyAddress) => {
    variables?: Record<string, string>;
    files?: Record<string, (before: string) => string>;
  };
  registries?: RegistryRules;
}

export interface RegistryRules {
  /** The public registries, over HTTPS. */
  hosts: readonly string[];
  /** By a file at the project's root, a pattern with the `g` flag for the settings there that name another registry. */
  namedIn?: Readonly<Record<string, RegExp>>;
  /** Settings files that commands read where the machine has them, outside the home. */
  systemFiles?: readonly MirrorFile[];
  /** Commands that download a package in order to run it. */
  launchers?: RegExp;
  /** Variables that make an install use what is cached without asking the registry whether it is current. */
  preferCache?: Readonly<Record<string, string>>;
  /** More variables for such an install on a fork's code, which has no network. */
  offline?: Readonly<Record<string, string>>;
  /** For an install that asks the registry each time it runs: a script that downloads what it would ask for again. */
  prefetch?: { installs: RegExp; script: string };
  /** What an install prints when the registry wants a login, beyond the usual words for 401 and 403. */
  wantsLogin?: RegExp;
}

/** A filter for a settings file that has one setting a line. */
export function keepLines(wanted: RegExp): (text: string) => string {
  return (text) =>
    text
      .split('\n')
      .filter((line) => wanted.test(line))
      .join('\n');
}

/** Gives variables to the commands that match. Unlike an option, a variable reaches a runner through its wrappers. */
export function withVariables(pattern: RegExp, variables: Record<string, string>): (command: string) => string {
  // The recipe may have a value of its own, which is kept.
  const lines = Object.entries(variables).map(([name, value]) => `export ${name}=\${${name}:-${quote(value)}}\n`);
  return (command) => (pattern.test(command) ? lines.join('') + command : command);
}
