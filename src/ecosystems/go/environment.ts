import { type EnvironmentRules, keepLines } from '../ecosystem.ts';
import { toolchains } from './toolchain.ts';

export const environment: EnvironmentRules = {
  pathVariables: /^GOROOT\w*$/,
  settings: /^GO(?:PROXY|NOPROXY|FLAGS|SUMDB|NOSUMDB|PRIVATE|TOOLCHAIN)$/i,
  versionManagers: ['.goenv'],
  programFolders: ['go/bin'],
  toolchains,
  runnerCaches: /^home\/\.config(?:\/go)?$/,
  bookkeeping: /^\.config\/go\/telemetry$|^\.cache\/go-build\/trim\.txt$/,
  caches: ['go/pkg/mod', '.cache/go-build'],
  mirrors: [{ path: '.config/go/env', filter: keepLines(/^GO(?:PROXY|FLAGS|SUMDB|NOSUMDB|PRIVATE|TOOLCHAIN)=/) }],
  registries: { hosts: ['proxy.golang.org', 'sum.golang.org'], launchers: /\bgo run\b/ },
};
