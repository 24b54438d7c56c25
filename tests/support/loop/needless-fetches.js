import { readRefs } from '../github/refs.js';

/**
 * Most fetches bring nothing, since the run itself fetched or pushed that commit. For a server that is a folder, its
 * refs answer those with no process. Every push, and every fetch that brings something, is still git's.
 */
export function skipNeedlessFetches(remote) {
  const [git, fetch, fetchAll] = [remote.git, remote.fetch, remote.fetchAll].map((method) => method.bind(remote));
  const here = new Set();
  const refsUnder = (prefix) => [...readRefs(remote.url)].filter(([ref]) => ref.startsWith(prefix));

  remote.git = (args, signal) => {
    if (args[0] === 'push') for (const arg of args) here.add(arg.split(':')[0]);
    return git(args, signal);
  };
  remote.fetch = async (source, signal) => {
    const tip = readRefs(remote.url).get(source);
    if (!tip && source.startsWith('refs/')) return undefined;
    const commit = here.has(tip) ? tip : await fetch(source, signal);
    if (commit) here.add(commit);
    if (commit && source.startsWith('refs/heads/')) remote.showBranch(source.slice('refs/heads/'.length), commit);
    return commit;
  };
  remote.fetchAll = async (prefix, ...rest) => {
    const listed = refsUnder(prefix).map(([ref, id]) => [ref.slice(prefix.length), id]);
    const found = listed.every(([, id]) => here.has(id)) ? new Map(listed) : await fetchAll(prefix, ...rest);
    for (const id of found.values()) here.add(id);
    return found;
  };
  remote.refs = async (prefix) => refsUnder(prefix).map(([ref]) => ref);
}
