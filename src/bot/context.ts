import type { GitHub } from '../github/github.ts';
import type { Progress } from '../goal/progress.ts';
import type { Site } from '../report/site.ts';
import type { Settings } from '../settings/settings.ts';
import type { Secrets } from '../workspace/secrets.ts';
import type { Poster } from './poster.ts';
import type { Writers } from '../github/writers.ts';

/** What every part of the bot needs. */
export interface Bot {
  github: GitHub;
  writers: Writers;
  poster: Poster;
  settings: Settings;
  secrets: Secrets;
  site: Site;
  defaultBranch: string;
  /** The file name of the workflow that this job belongs to. */
  workflow: string;
  emit: (progress: Progress) => void;
}
