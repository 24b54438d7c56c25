import { unknownIn } from './expressions.ts';
import { adapted } from './parts.ts';
import type { Variables } from './steps.ts';

/** Tokens that only lift a rate limit, reach a cache or upload coverage. The command works without them. */
const OPTIONAL_SECRET = /github[._]token|codecov|coveralls|codacy|turbo|nx_cloud|cache|develocity|gradle_enterprise/i;
/** Variables that only change how the output looks. */
const COSMETIC = /COLOR|^TERM$|^PIP_(?:DISABLE_PIP|NO_PYTHON)_VERSION/;
/** Assignments that repeat a default, and would hide the runner's own mirror. */
const DEFAULT = /^(?:CI=true|GOPROXY=https:\/\/proxy\.golang\.org(?:,direct)?)$/;
/** Variables that the sandbox sets, or that name a cache which only the runner has. */
const RESERVED = /^(?:PATH|HOME|GOPATH|RUSTC_WRAPPER|SCCACHE_\w+|(?:GITHUB|ACTIONS|RUNNER)_\w+)$/;

function mentions(text: string, name: string): boolean {
  return new RegExp(`\\$\\{?${RegExp.escape(name)}\\b`).test(text);
}

export function neededSecret(variables: Variables): string | undefined {
  return Object.values(variables)
    .map((value) => /\$\{\{ secrets\.(\S+)/.exec(value)?.[1])
    .find((name) => name !== undefined && !OPTIONAL_SECRET.test(name));
}

/** A script with the variables filled in whose values are one plain word, since they may say what a command does. */
export function withPlainValues(script: string, variables: Variables): string {
  if (script.includes('<<')) return script;
  return script.replace(
    /'[^']*'|\\.|\$\$|\$\{(\w+)(?::?[-?][^{}]*)?\}|\$(\w+)/g,
    (whole, braced?: string, bare?: string) => {
      const name = braced ?? bare ?? '';
      const value = Object.hasOwn(variables, name) ? (variables[name] ?? '') : '';
      const isAssigned = new RegExp(`\\b${name}\\+?=|\\b(?:for|read)\\b.* ${name}\\b`).test(script);
      return /^[\w./,-]+$/.test(value) && !isAssigned ? value : whole;
    },
  );
}

/** Why shell text cannot run without something that only CI has, if that is so. */
export function missingValue(text: string, variables: Variables): string | undefined {
  const read = Object.entries(variables).filter(([name]) => mentions(text, name));
  const name =
    unknownIn([text, ...read.map(([, value]) => value)].join('\n')) ??
    text.match(/(?<=\$\{?)(?:GITHUB|RUNNER)_(?!WORKSPACE)\w+/g)?.find((variable) => !(variable in variables)) ??
    /\/home\/runner\b/.exec(text)?.[0];
  if (name === undefined) return undefined;
  return name.startsWith('secrets.')
    ? `It needs the secret ${name.slice(8)}.`
    : `It needs ${name}, which only CI knows.`;
}

/** The variables that a command is given here. */
export function usableVariables(variables: Variables, text: string): Variables {
  const isUsable = ([name, value]: [string, string]): boolean => {
    if (!/^[A-Za-z_]\w*$/.test(name) || unknownIn(value)) return false;
    // Workflows keep their tools' versions in variables, for the setup steps to read.
    return (
      mentions(text, name) ||
      !(
        value === '' ||
        DEFAULT.test(`${name}=${value}`) ||
        COSMETIC.test(name) ||
        RESERVED.test(name) ||
        /^(?:NODE|GO|PYTHON|JAVA|RUST|PNPM|UV|POETRY|RUBY|PHP|DOTNET)_VERSION$/i.test(name)
      )
    );
  };
  const forHere = ([name, value]: [string, string]): [string, string] => {
    const assignment = adapted(`${name}=${value}`);
    return [name, assignment.startsWith(`${name}=`) ? assignment.slice(name.length + 1) : value];
  };
  return Object.fromEntries(Object.entries(variables).filter(isUsable).map(forHere));
}
