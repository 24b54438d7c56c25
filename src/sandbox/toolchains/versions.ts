import semver from 'semver';
import type { Toolchain } from '../../ecosystems/toolchain.ts';

/** Names that any recent version fits, as a runner's own is. */
const ANY = /^(?:|latest|stable|current|node|default|lts|x|\*)$/i;

/** A version that a recipe asks for. With neither a range nor a channel, any will do. */
export interface WantedVersion {
  range?: string;
  /** A name that is not a range, such as `nightly` or `pypy3.10`. */
  channel?: string;
  /** What the tool's scripts are told. */
  variables: Record<'VERSION' | 'RANGE' | 'BOUNDS' | 'LOWEST', string>;
}

/** Reads a version as a workflow or a manifest spells it. `undefined` means that it is not a version. */
export function readWanted({ spell, knowsChannels }: Toolchain, written = ''): WantedVersion | undefined {
  const text = (spell?.(written.trim()) ?? written.trim()).replace(/^v(?=\d)|\+.*$/g, '');
  const none = { VERSION: '', RANGE: 'latest', BOUNDS: '', LOWEST: '' };
  if (ANY.test(text) && !(knowsChannels && text === 'stable')) return { variables: none };

  const range = semver.validRange(fromPep440(text));
  if (range === '*') return { variables: none };
  if (!range) {
    const isName = /^\w[\w.-]*$/.test(text);
    return isName ? { channel: text, variables: { ...none, VERSION: text, RANGE: text } } : undefined;
  }
  const bounds = new semver.Range(range).set
    .at(-1)
    ?.map(({ operator, semver: { version } }) => `${operator || '=='}${version.replace(/-0$/, '')}`);
  const variables = {
    VERSION: /^(\d+(?:\.\d+){0,2})(?:\.[x*])*$/.exec(text)?.[1] ?? '',
    RANGE: range,
    BOUNDS: bounds?.join() ?? '',
    LOWEST: semver.minVersion(range)?.version.replace(/^0\.0\.0$/, '') ?? '',
  };
  return { range, variables };
}

function fromPep440(text: string): string {
  return text
    .replace(/~=\s*(\d+\.\d+\.\d+)/g, '~$1')
    .replace(/~=\s*(\d+)\.(\d+)/g, (_, major: string, minor: string) => `>=${major}.${minor} <${Number(major) + 1}`)
    .replace(/!=[^,]*|==|,/g, ' ');
}

/** The first version on each line of a program's output. */
export function versionsIn({ spell }: Toolchain, output: string): string[] {
  return output.split('\n').flatMap((line) => {
    const written = /\d+\.\d+(?:\.\d+)?|^\d+$/.exec(line)?.[0];
    return (written && semver.coerce(spell?.(written) ?? written)?.version) || [];
  });
}

export function latestThatFits(versions: readonly string[], { range = '*' }: WantedVersion): string | undefined {
  return semver.maxSatisfying(versions, range) ?? undefined;
}

/**
 * The best stand-in for a version that cannot be had. It shares the most leading numbers, is newer if it can be, and is
 * the fewest releases away. A copy that is `here` wins a tie, and is not given up for one of an older major version.
 */
export function nearest(here: readonly string[], others: readonly string[], wanted: WantedVersion): string | undefined {
  const target = semver.minVersion(wanted.range ?? '*') ?? new semver.SemVer('0.0.0');
  const distance = (version: string): number[] => {
    const { major, minor, patch } = new semver.SemVer(version);
    const shared = major !== target.major ? 0 : minor !== target.minor ? 1 : 2;
    const minorsAway = shared > 0 ? Math.abs(minor - target.minor) : 0;
    const isOlder = shared < 2 && semver.lt(version, target);
    const majorsAway = Math.abs(major - target.major);
    return [-shared, Number(isOlder), majorsAway, minorsAway, Number(!here.includes(version)), -minor, -patch];
  };
  const worthwhile = others.filter((version) => here.length === 0 || semver.major(version) >= target.major);
  const ranked = [...here, ...worthwhile].map((version) => ({ version, key: distance(version) }));
  return ranked.sort((a, b) => a.key.map((part, at) => part - (b.key[at] ?? 0)).find(Boolean) ?? 0)[0]?.version;
}
