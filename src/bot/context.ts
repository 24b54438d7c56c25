import type { GitHub } from '../github/github.ts';
import type { Writers } from '../github/writers.ts';
import type { Goal } from '../goal/goal.ts';
import type { RunEvent } from '../goal/run-events.ts';
import type { Site } from '../report/markdown/site.ts';
import type { Settings } from '../settings/settings.ts';
import type { Secrets } from '../text/secrets.ts';
import type { Clock } from '../time/clock.ts';
import type { Poster } from './outbound/poster.ts';

/** What every part of the bot needs. */
export interface Bot {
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
  /** The goal as this job last showed it. */
  shown?: Goal;
}
