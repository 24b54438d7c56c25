/** Each name of a file, with every version that follows it. */
export type Versions = Map<string, string[]>;

const VERSION = /(?<![\w.])v?(\d+(?:\.\d+)+(?:-[\w.-]+)?|(?<=["'^~=<>@:]v?)\d+(?![\w-]))/;
const WORD = /@?[a-z]\w*(?:[./-][a-z@]\w*)*/;
const TOKEN = new RegExp(`${VERSION.source}|${WORD.source}`, 'gi');

/** Manifests and lock files of every format write a name and then its version, with at most a label between. */
export function versionsIn(text = ''): Versions {
  const versions: Versions = new Map();
  let name = '';
  for (const [word, version] of text.replace(/:\/\/\S+/g, '').matchAll(TOKEN)) {
    if (version) versions.set(name, [...(versions.get(name) ?? []), version]);
    else if (!/^(?:version|specifier|artifactId|@?npm)$/i.test(word)) name = word;
  }
  return versions;
}

export function differsOnlyInVersions(one = '', other = ''): boolean {
  const all = new RegExp(VERSION, 'g');
  return one.replace(all, '') === other.replace(all, '');
}

/** The versions that `name` has in `one`, and less often or never in `other`. */
export function onlyIn(one: Versions, other: Versions, name: string): string[] {
  const left = [...(one.get(name) ?? [])];
  for (const version of other.get(name) ?? []) if (left.includes(version)) left.splice(left.indexOf(version), 1);
  return left;
}

export function isLower(one: string, other: string): boolean {
  const padded = (version: string): string => `${version}.0.0.0`.split('.', 4).join('.');
  return padded(one).localeCompare(padded(other), 'en', { numeric: true }) < 0;
}
