import { Halt } from '../../lib/errors/errors.ts';
import type { Secrets } from '../../lib/text/secrets.ts';
import type { Login } from '../../model/credentials.ts';
import type { Job } from './job.ts';

/** The job's key, and the identity that can stand in for one. */
export function loginOf(job: Job, secrets: Secrets): Login {
  return {
    key: job.input('api-key') || undefined,
    keyName: '`api-key`',
    workspace: job.env.ANTHROPIC_WORKSPACE_ID,
    job: {
      async idToken(audience) {
        if (!job.env.ACTIONS_ID_TOKEN_REQUEST_URL)
          throw new Halt('missing_permission', 'The `oidc` input needs `id-token: write`.');
        return job.idToken(audience);
      },
      mask(token) {
        for (const spelling of secrets.add(token)) job.setSecret(spelling);
      },
    },
  };
}
