import { Halt, messageOf } from '../lib/errors/errors.ts';
import { ServerError } from './faults.ts';
import { fieldsOf } from './lenient.ts';

/** What a server is shown to be let in. */
export interface Credentials {
  /** Where the user set the credentials, as a message names it. */
  readonly name: string;
  readonly isEmpty: boolean;
  /** The Anthropic workspace that a key is to act on. */
  readonly workspace?: string;
  headers(keyHeader: 'x-api-key' | 'authorization'): Promise<Record<string, string>>;
  /** Drops a token that the server has refused, if another can be had. */
  renew?(): Promise<void>;
}

/** The ids that a provider gave to its trust in a repository's jobs. */
export type Federation = { audience?: string } & (
  | { 'identity-provider-id': string; 'service-account-id': string }
  | { 'federation-rule-id': string; 'organization-id': string; 'service-account-id'?: string; 'workspace-id'?: string }
);

/** A job that GitHub vouches for. */
export interface JobIdentity {
  idToken(audience: string): Promise<string>;
  /** Keeps a token out of the logs. Called before the token is used. */
  mask(token: string): void;
}

export type ModelRole = 'worker' | 'stronger' | 'verifier';

/** What an entry point has for the model servers. */
export interface Login {
  key: string | undefined;
  /** The input or the variable that the key is read from, as a message names it. */
  keyName: string;
  /** The key that was given for another role, whose server is at `url`. */
  keyFor(role: ModelRole, url: string): Pick<Login, 'key' | 'keyName'>;
  /** What the names of this login's inputs start with, such as `stronger-`. */
  prefix?: string;
  /** `ANTHROPIC_WORKSPACE_ID`, which has not been validated. */
  workspace?: string;
  job?: JobIdentity;
}

interface TokenSource {
  token(): Promise<string>;
  invalidate(): void;
  /** What Anthropic wants to be told of a request with such a token. */
  beta?: string;
}

export function storedKey(key: string | undefined, name: string, workspace?: string): Credentials {
  return {
    name,
    workspace,
    isEmpty: key === undefined,
    headers: async (keyHeader) => ({
      [keyHeader]: `${keyHeader === 'authorization' ? 'Bearer ' : ''}${key ?? 'none'}`,
    }),
  };
}

/** Short-lived tokens, which the provider's SDK gets for the job's identity and renews before they expire. */
export function federated(
  federation: Federation,
  job: JobIdentity,
  baseUrl: string,
  fetch: typeof globalThis.fetch,
  name = '`oidc`',
): Credentials {
  const masked = (token: string): string => {
    job.mask(token);
    return token;
  };
  const idToken = async (usual: string): Promise<string> => masked(await job.idToken(federation.audience ?? usual));
  let opening: Promise<TokenSource> | undefined;
  const source = (): Promise<TokenSource> => (opening ??= openSource(federation, idToken, baseUrl, fetch));
  return {
    name,
    isEmpty: false,
    async headers() {
      const tokens = await source();
      const token = masked(await tokens.token().catch((error: unknown) => throwExchangeFailure(error, name)));
      return { authorization: `Bearer ${token}`, ...(tokens.beta && { 'anthropic-beta': tokens.beta }) };
    },
    renew: async () => (await source()).invalidate(),
  };
}

async function openSource(
  federation: Federation,
  idToken: (usualAudience: string) => Promise<string>,
  baseUrl: string,
  fetch: typeof globalThis.fetch,
): Promise<TokenSource> {
  if ('identity-provider-id' in federation) {
    const { WorkloadIdentityAuth } = await import('openai/auth/workload-identity-auth');
    const identity = {
      identityProviderId: federation['identity-provider-id'],
      serviceAccountId: federation['service-account-id'],
      provider: { tokenType: 'jwt', getToken: () => idToken('https://api.openai.com/v1') },
    } as const;
    const auth = new WorkloadIdentityAuth(identity, fetch);
    return { token: () => auth.getToken(), invalidate: () => auth.invalidateToken() };
  }
  const [{ oidcFederationProvider }, { TokenCache }, { OAUTH_API_BETA_HEADER }] = await Promise.all([
    import('@anthropic-ai/sdk/lib/credentials/oidc-federation'),
    import('@anthropic-ai/sdk/lib/credentials/token-cache'),
    import('@anthropic-ai/sdk/lib/credentials/types'),
  ]);
  const cache = new TokenCache(
    oidcFederationProvider({
      identityTokenProvider: () => idToken('https://api.anthropic.com'),
      federationRuleId: federation['federation-rule-id'],
      organizationId: federation['organization-id'],
      serviceAccountId: federation['service-account-id'],
      workspaceId: federation['workspace-id'],
      baseURL: baseUrl.replace(/\/v1\/?$/, ''),
      fetch,
    }),
  );
  return { token: () => cache.getToken(), invalidate: () => cache.invalidate(), beta: OAUTH_API_BETA_HEADER };
}

/** A refused identity is for a person to fix. Any other failure is tried again, as an unavailable server is. */
function throwExchangeFailure(error: unknown, name: string): never {
  if (error instanceof Halt) throw error;
  const { status, statusCode = status } = fieldsOf(error);
  if (![400, 401, 403, 404].includes(Number(statusCode)))
    throw new ServerError(503, `The job's identity could not be exchanged for a token: ${messageOf(error)}`);
  throw new Halt(
    'model_auth',
    `The provider did not accept this job's identity. Check the ids in ${name}, and that the provider's rule allows this repository and event.`,
    messageOf(error),
  );
}
