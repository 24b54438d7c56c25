import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { listen, send } from './http.js';
import { scratchFolder, writeFiles } from './scratch.js';

export const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');

/** A `.tar.gz` of files that are all in one folder. */
export function tarball(top, files) {
  const folder = scratchFolder();
  writeFiles(`${folder}/${top}`, files);
  return execFileSync('tar', ['-cz', top], { cwd: folder });
}

/** A program that only prints. */
export const printing = (text) => `#!/bin/sh\necho '${text}'\n`;

/** An npm registry of packages whose program prints its version. `packages` maps a name to its program and versions. */
export async function npmRegistry(packages, token) {
  const downloads = [];
  const server = await listen(({ url, headers }, response) => {
    if (token && headers.authorization !== `Bearer ${token}`) return send(response, { status: 401, body: {} });
    const [name, wanted] = decodeURIComponent(url.pathname.slice(1)).split('/-/');
    if (!packages[name]) return send(response, { status: 404, body: {} });
    const [program, ...versions] = packages[name];
    const manifest = (version) => ({ name, version, bin: { [program]: 'run' } });
    if (wanted) {
      const version = wanted.replace('.tgz', '');
      downloads.push(`${name}@${version}`);
      const files = { 'package.json': JSON.stringify(manifest(version)), run: printing(version) };
      return send(response, { body: tarball('package', files) });
    }
    const entry = (version) => ({ ...manifest(version), dist: { tarball: `${server.url}/${name}/-/${version}.tgz` } });
    const listed = Object.fromEntries(versions.map((version) => [version, entry(version)]));
    return send(response, { body: { name, 'dist-tags': { latest: versions.at(-1) }, versions: listed } });
  });
  return { ...server, downloads, [Symbol.dispose]: server.close };
}

/** Serves files by path. */
export async function fileServer(files) {
  const server = await listen(({ url }, response) => {
    const file = files[url.pathname.slice(1)];
    send(response, file === undefined ? { status: 404 } : { body: Buffer.from(file) });
  });
  return { ...server, [Symbol.dispose]: server.close };
}
