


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
  /** Where it runs, if not where it was called. */
  folder?: string;
}



/** Whether an interpreter's first argument is a file of the project. An option leaves the question open. */
export function namesFile(argument: string | undefined, project: Project): boolean | undefined {
  return argument === undefined || argument.startsWith('-') ? undefined : project.has(argument.replace(/^\.\//, ''));
}
