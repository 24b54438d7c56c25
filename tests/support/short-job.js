/** A test's job never earns back the time that optimising it fully and collecting its garbage take. */
export const SHORT_JOB = [
  '--max-opt=2',
  '--single-threaded',
  '--initial-old-space-size=128',
  '--min-semi-space-size=16',
];
