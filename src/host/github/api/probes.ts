import { gitHubMessage, statusOf } from './client.ts';
import type { GitHub } from './github.ts';

const NO_COMMIT = '0'.repeat(40);

/** Each probe is a request that GitHub must refuse: 422 means that the permission is there, 403 that it is not. */
export async function probeWrites(
  { pulls }: GitHub,
  base: string,
): Promise<Record<'pull-requests' | 'statuses', unknown>> {
  const refusal = (error: unknown): unknown => error;
  const title = 'Permission probe';
  return {
    'pull-requests': await pulls.open({ head: base, base, title, body: '', draft: true }).catch(refusal),
    statuses: await pulls.setProofStatus(NO_COMMIT, 'pending', title, undefined).catch(refusal),
  };
}

export function lacksPermission(error: unknown): boolean {
  return statusOf(error) === 403 && /not accessible/i.test(gitHubMessage(error));
}

/** The repository's setting keeps Actions from opening pull requests. */
export function mayNotOpenPulls(error: unknown): boolean {
  return /not permitted to create/i.test(gitHubMessage(error));
}
