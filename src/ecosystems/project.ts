import { posix } from 'node:path';

/** A read-only view of a project's files at one commit. */
export interface Project {
  files: readonly string[];
  has: (path: string) => boolean;
  /** A missing file reads as empty. */
  read: (path: string) => Promise<string>;
}

/** Shell text that a script runner runs. */
export interface Script {
  text: string;
  /** Scripts may call each other, and each id is followed once. */
  id?: string;
  /** The script's folder, if it is not the caller's. */
  folder?: string;
}

/** Whether an interpreter's first argument is a file of the project. An option leaves the question open. */
export function namesFile(argument: string | undefined, project: Project): boolean | undefined {
  return argument === undefined || argument.startsWith('-') ? undefined : project.has(argument.replace(/^\.\//, ''));
}

/** A subproject whose texts have no BOM and plain line ends. */
export function folderView(project: Project, folder: string): Project {
  const view = subproject(project, folder);
  return { ...view, read: async (path) => plainText(await view.read(path)) };
}

export function plainText(text: string): string {
  return text.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n');
}

/** A folder, and then each one above it. */
export function upFrom(folder: string): string[] {
  return folder === '.' ? ['.'] : [folder, ...upFrom(posix.dirname(folder))];
}

/** A folder as a project of its own. */
export function subproject(project: Project, folder: string): Project {
  if (folder === '.') return project;
  return {
    files: project.files.flatMap((path) => (path.startsWith(`${folder}/`) ? [path.slice(folder.length + 1)] : [])),
    has: (path) => project.has(posix.join(folder, path)),
    read: (path) => project.read(posix.join(folder, path)),
  };
}
