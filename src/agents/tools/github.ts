import { aborted } from 'node:util';
import * as z from 'zod';
import { type Background, type Reference, referencesText } from '../../goal/state/background.ts';
import { messageOf } from '../../lib/errors/errors.ts';
import { clipMiddle, count } from '../../lib/text/clip.ts';
import type { Secrets } from '../../lib/text/secrets.ts';
import { defineTool, type Tool, ToolError } from '../tool.ts';

/** `read` runs outside the sandbox, so no command ever has the token. */
export function githubTool(read: (reference: Reference) => Promise<Background>, secrets: Secrets): Tool {
  return defineTool(
    'github',
    "Read this repository's issue or pull request by number, or failed CI by run id or branch, or search its issues.",
    z.object({
      kind: z.enum(['issue', 'pull', 'run', 'search']),
      query: z.preprocess((given) => (typeof given === 'number' ? `${given}` : given), z.string()),
    }),
    async ({ kind, query }, { signal, limit }) => {
      signal.throwIfAborted();
      const reading = read(referenceTo(kind, query.trim())).catch((error: unknown) => {
        throw new ToolError(secrets.mask(messageOf(error)));
      });
      // A rate limit can hold a request for minutes, and a pause must not wait for it.
      await Promise.race([reading, aborted(signal, reading)]);
      signal.throwIfAborted();
      const found = secrets.masked(await reading);
      const { others, edited } = found.withheld;
      const lines = [
        referencesText(found, limit * 0.9),
        others + edited > 0 && `[${count(others + edited, 'post')} by people with no write access left out]`,
      ];
      return clipMiddle(lines.filter(Boolean).join('\n'), limit) || '[Nothing found]';
    },
  );
}

function referenceTo(kind: 'issue' | 'pull' | 'run' | 'search', query: string): Reference {
  const number = Number(/^#?([1-9]\d{0,14})$/.exec(query)?.[1]);
  if (query === '') throw new ToolError('The query is empty.');
  if (kind === 'search') return { search: query };
  if (kind === 'run') return number ? { run: number } : { branch: query };
  if (!number) throw new ToolError('Give the number alone, such as 12. Other repositories cannot be read.');
  return { thread: number };
}
