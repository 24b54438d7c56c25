import type { Screenshots } from '../agent/images.ts';
import type { Repository } from '../git/repository.ts';
import type { Goal } from '../goal/goal.ts';
import type { AgentSink } from '../goal/run-events.ts';
import type { Model } from '../model/model.ts';
import type { Secrets } from '../text/secrets.ts';

/** What an agent that only reads is given. It browses `tree` in git, so nothing is checked out and no command runs. */
export interface AssistantOptions {
  model: Model;
  goal: Goal;
  repository: Repository;
  tree: string;
  images?: Screenshots;
  secrets: Secrets;
  onEvent: AgentSink;
  signal: AbortSignal;
}
