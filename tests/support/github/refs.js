// Most of what a git server is asked is which refs it has. Reading them here saves a process each time.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** A push may delete a ref's file or folder at any moment. */
function unlessGone(read, fallback) {
  try {
    return read();
  } catch (error) {
    if (['ENOENT', 'ENOTDIR', 'EISDIR'].includes(error.code)) return fallback;
    throw error;
  }
}

const readText = (path) => unlessGone(() => readFileSync(path, 'utf8'), '');

function looseRefs(repository, folder) {
  return unlessGone(() => readdirSync(join(repository, folder), { withFileTypes: true }), []).flatMap((entry) => {
    const name = `${folder}/${entry.name}`;
    if (entry.isDirectory()) return looseRefs(repository, name);
    const id = name.endsWith('.lock') ? '' : readText(join(repository, name)).trim();
    return id ? [[name, id]] : [];
  });
}

/** The object of each ref of a bare repository, in the order of their names. */
export function readRefs(repository) {
  const loose = looseRefs(repository, 'refs');
  const packed = [...readText(join(repository, 'packed-refs')).matchAll(/^(\w+) (.+)$/gm)];
  const refs = new Map([...packed.map(([, id, name]) => [name, id]), ...loose]);
  return new Map([...refs].sort(([one], [other]) => (one < other ? -1 : 1)));
}

export const packet = (text) => (Buffer.byteLength(text) + 4).toString(16).padStart(4, '0') + text;

/** The answer to an `ls-refs` request. Any other request, or one that lists `HEAD` or a tag, is left to git. */
export function listForFetch(repository, request) {
  if (!/^\w{4}command=ls-refs/.test(request.toString('latin1', 0, 30))) return undefined;
  const prefixes = [...request.toString().matchAll(/ref-prefix (.*)\n/g)].map(([, prefix]) => prefix);
  const isAsked = (name) => prefixes.length === 0 || prefixes.some((prefix) => name.startsWith(prefix));
  const refs = [...readRefs(repository)].filter(([name]) => isAsked(name));
  if (isAsked('HEAD') || refs.some(([name]) => name.startsWith('refs/tags/'))) return undefined;
  return `${refs.map(([name, id]) => packet(`${id} ${name}\n`)).join('')}0000`;
}

/** What `receive-pack` would advertise now, with the abilities that it named in `greeting`. */
export function advertiseForPush(repository, greeting) {
  const abilities = greeting.toString().split('\0')[1].split('\n')[0];
  const lines = [...readRefs(repository)].map(([name, id]) => `${id} ${name}`);
  const [first = `${'0'.repeat(40)} capabilities^{}`, ...rest] = lines;
  return `${[`${first}\0${abilities}`, ...rest].map((line) => packet(`${line}\n`)).join('')}0000`;
}
