import type { Project } from './project.ts';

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
}

export type Action = (call: ActionCall) => ActionEffect | Promise<ActionEffect>;

/** What one language's parts of a workflow stand for outside GitHub. */
export interface CiRules {
  /** By `owner/name`, in lower case. */
  actions?: Readonly<Record<string, Action>>;
  /** The tool that each official container image holds. */
  images?: Readonly<Record<string, string>>;
  /** A script without what only makes sense once on a runner. Any other script comes back as it is. */
  adapt?: (script: string) => string;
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
