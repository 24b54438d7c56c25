import type { Goal } from '../../goal/state/goal.ts';
import type { RunEvent } from '../../goal/state/run-events.ts';
import type { GoalStore } from '../../goal/store/goal-store.ts';
import type { Clock } from '../../lib/clock.ts';
import type { Secrets } from '../../lib/text/secrets.ts';
import type { Site } from '../../report/markdown/site.ts';
import type { Settings } from '../../settings/settings.ts';
import type { GitHub } from './api/github.ts';
import type { Writers } from './api/writers.ts';
import type { Poster } from './outbound/poster.ts';

/** What every part of the GitHub host needs. */
export interface HostContext {
  github: GitHub;
  writers: Writers;
  poster: Poster;
  settings: Settings;
  secrets: Secrets;
  site: Site;
  clock: Clock;
  /** When the action began, which is the latest that its token can have been made. */
  startedAt: number;
  defaultBranch: string;
  /** The file name of the workflow that this job belongs to. */
  workflow: string;
  emit: (event: RunEvent) => void;
  writeSummary: (markdown: string) => Promise<void>;
  /** Where reviews are looked up, once the run's repository has been set up. */
  store?: GoalStore;
  /** The goal as this job last showed it. */
  shown?: Goal;
}
