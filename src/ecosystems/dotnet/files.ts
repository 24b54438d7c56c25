import type { FileRules } from '../ecosystem.ts';

export const files: FileRules = {
  extensions: ['.cs', '.fs', '.vb'],
  configuration: [
    '{*.runsettings,xunit.runner.json,testconfig.json,.globalconfig,Directory.Build.{props,targets,rsp}}',
  ],
  tests: ['*{.Test,Tests}/**', '*{Test,Tests}.{cs,fs,vb}', '*{Test,Tests,Specs}.{cs,fs,vb}proj', '*.verified.*'],
  lockFiles: /(?:packages\.lock\.json|Directory\.Packages\.props)$/,
  // `bin` and `obj` are ordinary names in other languages.
  generated: ['TestResults'],
};
