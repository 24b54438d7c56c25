import type { Tool } from '../../agents/tool.ts';
import { githubTool } from '../../agents/tools/github.ts';
import type { GoalRun } from '../run.ts';

/** The tool `github`, if the host can read references. */
export function referenceTools({ host: { readReference }, state, secrets }: GoalRun): Tool[] {
  return readReference ? [githubTool((reference) => readReference(state.goal, reference), secrets)] : [];
}
