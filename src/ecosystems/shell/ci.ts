import { quote } from '../../lib/text/shell.ts';
import { type CiRules, line } from '../ci-rules.ts';

export const ci: CiRules = {
  actions: {
    'nick-fields/retry': ({ inputs }) => ({ run: inputs.command }),
    'nick-invision/retry': ({ inputs }) => ({ run: inputs.command }),
    'coactions/setup-xvfb': ({ inputs }) => ({ run: inputs.run, folder: inputs['working-directory'] }),
    'awalsh128/cache-apt-pkgs-action': ({ inputs }) => ({ run: line('apt-get install', inputs.packages) }),
    'crate-ci/typos': ({ inputs, ref }) => ({
      tools: [{ name: 'typos', version: /^v\d/.test(ref) ? ref.slice(1) : undefined }],
      run: line('typos', inputs.files, inputs.config && `--config ${quote(inputs.config)}`),
    }),
  },
  // A check runs many times in one checkout.
  adapt: (script) => script.replace(/(?<=^[ \t]*|&& )mkdir (?!-)/gm, 'mkdir -p '),
};
