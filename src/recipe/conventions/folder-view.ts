import { posix } from 'node:path';
import type { Project } from '../../ecosystems/project.ts';

/** A folder as a project of its own, whose texts have no BOM and plain line ends. */
export function folderView(project: Project, folder: string): Project {
  const prefix = folder === '.' ? '' : `${folder}/`;
  return {
    files: project.files.flatMap((path) => (path.startsWith(prefix) ? [path.slice(prefix.length)] : [])),
    has: (path) => project.has(prefix + path),
    read: async (path) => plainText(await project.read(prefix + path)),
  };
}

export function plainText(text: string): string {
  return text.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n');
}

/** A folder, and then each one above it. */
export function upFrom(folder: string): string[] {
  return folder === '.' ? ['.'] : [folder, ...upFrom(posix.dirname(folder))];
}
