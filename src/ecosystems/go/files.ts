import type { FileRules } from '../ecosystem.ts';

export const files: FileRules = {
  extensions: ['.go'],
  configuration: ['{.golangci.*,go.work}'],
  lockFiles: /go\.(?:mod|sum)$/,
};
