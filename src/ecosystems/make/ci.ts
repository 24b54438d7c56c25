import { type CiRules, installs } from '../ci-rules.ts';

export const ci: CiRules = {
  actions: {
    'extractions/setup-just': installs('just', 'just-version'),
    'arduino/setup-task': installs('task'),
    'go-task/setup-task': installs('task'),
  },
};
