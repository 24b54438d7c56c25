import { execa } from 'execa';
import { GENERATED_FOLDERS } from '../../ecosystems/rules.ts';

/** The start of an expression for `find` that passes over generated folders. */
export const SKIP_GENERATED = GENERATED_FOLDERS.flatMap((name) => ['-name', name, '-prune', '-o']);

/** Whether `find` has a match, or cannot tell. It opens no file and follows no link, so it needs no sandbox. */
export async function mayFind(folder: string, expression: readonly string[], signal?: AbortSignal): Promise<boolean> {
  const options = { stdio: ['ignore', 'pipe', 'ignore'], cancelSignal: signal, reject: false } as const;
  const { failed, stdout } = await execa('find', [folder, ...expression, '-print', '-quit'], options);
  return failed || stdout !== '';
}
