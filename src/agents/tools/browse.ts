import * as z from 'zod';
import { GitError } from '../../git/git.ts';
import type { Repository } from '../../git/repository.ts';
import { pathMatcher } from '../../goal/contract/paths.ts';
import type { Goal } from '../../goal/state/goal.ts';
import { clip } from '../../lib/text/clip.ts';
import type { AgentContext } from '../agent.ts';
import { defineTool, type Tool, ToolError } from '../tool.ts';
import { readTool } from './read.ts';

const LARGEST_READ = 32 * 1024 * 1024;

/** What an agent that only reads is given: a goal, and the `tree` in git that it may browse. */
export interface BrowseContext extends AgentContext {
  goal: Goal;
  repository: Repository;
  tree: string;
  signal: AbortSignal;
}

/** Tools that look at a tree in git. There is no checkout, so nothing can be changed or run. */
export function browsingTools({ repository, tree }: Pick<BrowseContext, 'repository' | 'tree'>): Tool[] {
  const readFile = async (path: string): Promise<Buffer> => {
    const bytes = await repository.blobAt(tree, path.replace(/^\.?\//, ''), LARGEST_READ);
    if (!bytes) throw new ToolError(`${path} is not a file of the repository, or is over 32 MB.`);
    return bytes;
  };
  const list = defineTool(
    'list',
    'List files.',
    z.object({ path: z.string().optional().describe('A folder or a glob') }),
    async ({ path = '' }, { limit }) => {
      const matches = /^[./]*$/.test(path) ? () => true : pathMatcher([path]);
      return clip((await repository.files(tree)).filter(matches).join('\n'), limit) || '[No file]';
    },
  );
  const search = defineTool(
    'search',
    'Find lines by a regular expression.',
    z.object({ pattern: z.string() }),
    async ({ pattern }, { limit, signal }) => {
      const found = await repository
        .git(['grep', '-n', '-I', '-E', '--max-count=5', '-f', '-', tree], { input: pattern, accept: [1], signal })
        .catch((error: unknown) => {
          throw error instanceof GitError ? new ToolError(error.output) : error;
        });
      const lines = found.split('\n', 100).map((line) => clip(line.slice(tree.length + 1), 300));
      return clip(lines.join('\n'), limit) || '[No match]';
    },
  );
  return [list, search, readTool({ readFile })];
}
