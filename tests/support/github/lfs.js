import { hash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

export const IN_LFS = '*.png filter=lfs diff=lfs merge=lfs -text\n';

export const pointerTo = (content) =>
  `version https://git-lfs.github.com/spec/v1\noid sha256:${hash('sha256', content)}\nsize ${content.length}\n`;

const pathOf = (oid) => `lfs/objects/${oid.slice(0, 2)}/${oid.slice(2, 4)}/${oid}`;

/** Where a repository keeps that content. */
export const lfsPath = (content) => pathOf(hash('sha256', content));

/** The downloads of LFS's batch API. */
export function answerLfs(folder, { url, bytes }) {
  if (!url.pathname.endsWith('/batch')) return { body: readFileSync(join(folder, pathOf(url.pathname.slice(-64)))) };
  const objects = JSON.parse(bytes).objects.map(({ oid, size }) =>
    existsSync(join(folder, pathOf(oid)))
      ? { oid, size, authenticated: true, actions: { download: { href: new URL(oid, url).href } } }
      : { oid, size, error: { code: 404, message: 'Object does not exist on the server' } },
  );
  return { body: { objects } };
}
