import type { Conventions, Project } from '../ecosystem.ts';

export function detect({ has }: Project): Conventions | undefined {
  return has('Cargo.toml') ? { setup: 'cargo fetch', check: 'cargo test' } : undefined;
}
