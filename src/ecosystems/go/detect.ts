import type { Conventions, Project } from '../ecosystem.ts';

export function detect({ has }: Project): Conventions | undefined {
  return has('go.mod') ? { setup: 'go mod download', check: 'go test -v ./...' } : undefined;
}
