import { listen, send } from '../http.js';

export const IDS = {
  OpenAI: { 'identity-provider-id': 'idp_1', 'service-account-id': 'sa_1' },
  Anthropic: { 'federation-rule-id': 'fdrl_1', 'organization-id': 'org-1', 'workspace-id': 'wrkspc_1' },
};

const GRANTS = {
  '/oauth/token': (body) =>
    body.grant_type === 'urn:ietf:params:oauth:grant-type:token-exchange' &&
    body.identity_provider_id === 'idp_1' &&
    body.subject_token.endsWith('https://api.openai.com/v1') &&
    body.subject_token,
  '/v1/oauth/token': (body) =>
    body.grant_type === 'urn:ietf:params:oauth:grant-type:jwt-bearer' &&
    body.federation_rule_id === 'fdrl_1' &&
    body.assertion.endsWith('https://api.anthropic.com') &&
    body.assertion,
};

/**
 * Stand-ins for GitHub's issuer and for both providers' token exchanges, at the scripted model's address. An identity
 * token works once, and the model then takes only the newest access token. `faults` are the next answers to exchanges.
 */
export function federate(scripted, { seconds = 3600 } = {}) {
  const unused = new Set();
  const federation = {
    tokens: [],
    faults: [],
    idToken: async (audience) => {
      const token = `madeUp.identity-${federation.tokens.length}-${unused.size}.${audience}`;
      unused.add(token);
      return token;
    },
    /** The address that a runner gives a job. */
    listen: () =>
      listen(async ({ url }, response) =>
        send(response, { body: { value: await federation.idToken(url.searchParams.get('audience')) } }),
      ),
  };
  for (const [path, grant] of Object.entries(GRANTS))
    scripted.routes[path] = (body) => {
      if (federation.faults.length > 0) return federation.faults.shift();
      if (!unused.delete(grant(body))) return { status: 401, body: { error: 'invalid_grant' } };
      scripted.key = `madeUp-access-token-${federation.tokens.length}`;
      federation.tokens.push(scripted.key);
      return { body: { access_token: scripted.key, token_type: 'Bearer', expires_in: seconds } };
    };
  return federation;
}
