import type { EnvironmentRules } from '../ecosystem.ts';
import { keepLines } from '../keep-lines.ts';

export const environment: EnvironmentRules = {
  pathVariables: /^GOROOT\w*$/,
  settings: /^GO(?:PROXY|FLAGS|SUMDB|NOSUMDB|PRIVATE|TOOLCHAIN)$/i,
  versionManagers: ['.goenv'],
  caches: ['go/pkg/mod', '.cache/go-build'],
  mirrors: [{ path: '.config/go/env', filter: keepLines(/^GO(?:PROXY|FLAGS|SUMDB|NOSUMDB|PRIVATE|TOOLCHAIN)=/) }],
};
