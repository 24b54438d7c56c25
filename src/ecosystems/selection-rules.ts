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

export interface Narrowed {
  /** The program's new arguments. */
  args: Word[];
  files: string[];
  isIsolated: boolean;
}

/** How to run only some test files. Paths, and the project, are as seen from the folder in which the call runs. */
export interface SelectionRules {
  unwrap?: (words: readonly Word[]) => Wrapped | undefined;
  scripts?: (call: Call, read: Project['read']) => Promise<ScriptCall | undefined>;
  /** `undefined` if the call is not one of its runners, or is not understood. */
  narrow?: (call: Call, paths: readonly string[], project: Project) => Promise<Narrowed | undefined>;
  /** The command with only these tests, for a runner whose run ends at the first test that throws. Others come back as they are. */
  onlyNamed?: (command: string, names: readonly string[]) => string;
  /** Whether a call of an analyser also writes files that tests may need. */
  builds?: (call: Call, project: Project) => Promise<boolean> | boolean;
  /** The arguments to add so that the runner names each test, where a variable cannot ask for that. */
  namingArguments?: (call: Call) => Word[] | undefined;
}
