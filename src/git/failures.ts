import { GitError } from './git.ts';

/** The token is missing a permission, or is no longer valid. */
export function isDenial(error: GitError): boolean {
  return isUnknownToken(error) || /returned error: 403/.test(error.output);
}

/** An App's new token is unknown for a few seconds too. */
export function isUnknownToken({ output }: GitError): boolean {
  return /returned error: 401|could not read Username|Authentication failed|Repository (?:'\S+' )?not found/i.test(
    output,
  );
}

/** The network or the server failed, so the same request may work a moment later. */
export function isTransient(error: GitError): boolean {
  const signs =
    /unable to access|RPC failed|hung up|early EOF|unexpected disconnect|due to timeout|Internal Server Error|expected flush|protocol error|fatal error in commit_refs|\(failure\)|\.lock': File exists/i;
  return !isDenial(error) && signs.test(error.output);
}

/** The server would not take a push. A failure that is usually transient counts once it has outlasted the retries. */
export function isRefusal(error: unknown): error is GitError {
  return error instanceof GitError && !isDenial(error) && (!isTransient(error) || /remote rejected/.test(error.output));
}

/** The refusal is of what a file or a message holds, which its author can change. */
export function isContentRefusal(output: string): boolean {
  return /push protection|cannot contain secrets|secrets? detected|GH009|GH001|file size limit/i.test(output);
}

export function isMessageRefusal(output: string): boolean {
  return /commit message (?:must|cannot)/i.test(output);
}

export function isWorkflowRefusal(output: string): boolean {
  return /`workflows?` (?:permission|scope)|if workflow can be created/.test(output);
}
