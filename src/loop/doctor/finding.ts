/** One thing that `doctor` tried. `held` works, with a doubt or a cost. */
export interface DoctorFinding {
  outcome: 'passed' | 'held' | 'skipped' | 'failed';
  subject: string;
  text: string;
  /** A command's output, or a server's own words. */
  output?: string;
  fix?: string;
}
