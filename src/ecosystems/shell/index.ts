import type { Ecosystem } from '../ecosystem.ts';
import { namesFile } from '../project.ts';
import { ci } from './ci.ts';

export const shell: Ecosystem = {
  name: 'shell',
  ci,
  files: { extensions: ['.sh', '.bash'] },
  commands: {
    tools: ['bash', 'sh', 'shellcheck'],
    interpreters: /^(?:bash|sh|source|\.|perl)$/,
    analysers: /^shellcheck$/,
    exists: ([program = '', file], project) => {
      if (program.startsWith('./')) return namesFile(program, project);
      return /^(?:ba)?sh$/.test(program) ? namesFile(file, project) : undefined;
    },
  },
  output: { missingFile: /No such file/ },
  source: { exitsCleanly: /^\s*exit 0\s*$/ },
};
