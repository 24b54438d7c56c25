import type { Word } from '../lib/text/shell.ts';
import type { Project } from './project.ts';

/** One program's command line, without the wrappers before it. */
export interface Call {
  /** The program, without its folder. */
  name: string;
  args: readonly Word[];
}

/** A wrapper at the start of a command line. */
export interface Wrapped {
  /** What replaces the wrapper in a partial run, which cannot meet a coverage threshold. */
  partial: Word[];
  /** The command that the wrapper runs. */
  rest: Word[];
}

/** What a call such as `npm test` runs. */
export interface ScriptCall {
  /** In the order in which they run. */
  scripts: {
    text: string;
    /** A command that runs `text`, changed or not, as this script would be run. */
    run: (text: string) => string;
  }[];
  /** The words that add `args` to the end of the script at `index`, if the call passes arguments on to it. */
  passOn: (index: number, args: readonly Word[]) => Word[] | undefined;
}

/** What a call of a runner is known by. Paths are as seen from the folder in which it runs. */
export interface RunnerCall {
  project: Project;
  /** The files, folders and globs that the call names. */
  places: readonly string[];
  /** The call's command line, and the text of the runner's settings files. */
  settings: string;
}

/** How to give a test runner some files. It is only a proposal, and a run has to bear it out. */
export interface Runner {
  /** The start of the command line, which stays as it is. */
  call: RegExp;
  /** The rest of the command line, where `{options}` is all that the call had there but its paths. */
  template: string;
  /** Arguments that a partial run leaves out, such as those for coverage. */
  dropped?: RegExp;
  /** Whether the file is one of plain tests, and no helper. */
  holdsTests: (path: string, source: string) => boolean;
  /** The words for `{files}`, if they are not the paths. */
  address?: (files: readonly string[], call: RunnerCall) => string[] | Promise<string[]>;
  settingsFiles?: RegExp;
  /** Whether the files are kept apart from the other tests. Without this, they are not. */
  isolates?: (settings: string) => boolean;
  /** The options that run only the tests of these names. */
  named?: (names: readonly string[]) => string[];
  /** The option that ends a run at its first failure. */
  bail?: string;
}

/** A pattern that matches any of these texts. */
export function anyOf(texts: readonly string[]): string {
  return texts.map((text) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('|');
}

/** How to run only some tests. */
export interface SelectionRules {
  unwrap?: (words: readonly Word[]) => Wrapped | undefined;
  scripts?: (call: Call, read: Project['read']) => Promise<ScriptCall | undefined>;
  runners?: readonly Runner[];
  /** The command with only these tests, for a runner whose run ends at the first test that throws. Others come back as they are. */
  onlyNamed?: (command: string, names: readonly string[]) => string;
  /** Whether a call of an analyser also writes files that tests may need. */
  builds?: (call: Call, project: Project) => Promise<boolean> | boolean;
  /** The arguments to add so that the runner names each test, where a variable cannot ask for that. */
  namingArguments?: (call: Call) => Word[] | undefined;
}
