import type { Ecosystem, Invocation, Launch } from './ecosystem.ts';
import { ECOSYSTEMS } from './index.ts';

/** One rule of every ecosystem that has it, with lists joined. */
export function collect<Rule>(pick: (ecosystem: Ecosystem) => Rule | readonly Rule[] | undefined): Rule[] {
  return ECOSYSTEMS.flatMap((ecosystem) => pick(ecosystem) ?? []);
}

/** Tests a text against one pattern of every ecosystem, and against the pattern that is common to them all. */
export function matcher(
  pick: (ecosystem: Ecosystem) => RegExp | undefined,
  common?: RegExp,
): (text: string) => boolean {
  const patterns = [...collect(pick), ...(common ? [common] : [])];
  return (text) => patterns.some((pattern) => pattern.test(text));
}

/** One pattern of every ecosystem as a group of alternatives, to build into a larger pattern. Flags are lost. */
export function alternatives(pick: (ecosystem: Ecosystem) => RegExp | undefined): string {
  return `(?:${collect(pick)
    .map(({ source }) => source)
    .join('|')})`;
}

/** Programs whose name alone shows that a line of a goal is a command. */
export const TOOL_NAMES: ReadonlySet<string> = new Set(collect(({ commands }) => commands?.tools));

/** Names of folders that tools fill, and that are never committed. */
export const GENERATED_FOLDERS: readonly string[] = collect(({ files }) => files?.generated);

export const isAnalyser = matcher(({ commands }) => commands?.analysers);

export const isTestRunner = matcher(({ commands }) => commands?.testRunners);

const LAUNCHES = collect(({ commands }) => commands?.launch);

/** What a command line starts, where an ecosystem has a rule for it. */
export function launchOf(invocation: Invocation): Launch | undefined {
  return LAUNCHES.map((launch) => launch(invocation)).find(Boolean);
}
