import type { Repository } from '../git/repository.ts';
import type { Goal } from '../goal/state/goal.ts';
import type { AgentSink } from '../goal/state/run-events.ts';
import type { Secrets } from '../lib/text/secrets.ts';
import type { Model } from '../model/model.ts';
import type { Screenshots } from './images.ts';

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
