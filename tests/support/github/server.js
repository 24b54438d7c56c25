import { createHash } from 'node:crypto';
import { listen, send, serve } from '../http.js';
import { postHandlers, serveUpload, withHtml } from './attachments.js';
import { Refusal, handlers as restHandlers } from './rest.js';
import { operationsNamed, violations } from './schema.js';

const handlers = { ...postHandlers, ...restHandlers };
const operations = operationsNamed(Object.keys(handlers));

const RAW_FILE = /^\/(?<name>[^/]+\/[^/]+)\/blob\/(?<commit>[\da-f]{40})\/(?<path>[^?]+)\?raw=true$/;

/** Serves `hub` over REST, GraphQL and git. `hub.interfere` sees each request first, and may return a fault. */
export function serveGitHub(hub) {
  return listen(async (request, response) => {
    const job = hub.ciRuns.flatMap(({ jobs }) => jobs).find(({ id }) => request.url.pathname === `/logs/${id}`);
    if (job) return send(response, { body: Buffer.from(job.log) });
    if (await serveUpload(hub, request, response)) return;
    const file = RAW_FILE.exec(request.url.pathname + request.url.search);
    if (file) return send(response, rawFile(hub, file.groups));
    const { name, isWrite, body, answer } = request.url.pathname.includes('.git/')
      ? gitRequest(hub, request)
      : apiRequest(hub, request);
    const record = { name, isWrite, body, token: request.headers.authorization };
    hub.requests.push(record);
    await serve(response, await hub.interfere(record), async () => {
      const answered = await answer();
      record.status = answered.status ?? 200;
      return answered;
    });
  });
}

/** GitHub may forget a commit that no ref leads to, so the stand-in does so at once. */
function rawFile({ git, name: own }, { name, commit, path }) {
  const isThere = name === own && git.git('rev-list', '--all').includes(commit) && git.files(commit).includes(path);
  if (!isThere) return { status: 404 };
  return { headers: { 'content-type': `image/${path.split('.').at(-1)}` }, body: git.bytes(`${commit}:${path}`) };
}

function gitRequest(hub, request) {
  const isPush = request.url.href.endsWith('git-receive-pack');
  const isWrite = isPush && request.method === 'POST';
  const answer = () => {
    if (request.headers.authorization !== `Basic ${btoa(`x-access-token:${hub.token}`)}`) {
      return { status: 401, headers: { 'www-authenticate': 'Basic realm="GitHub"' } };
    }
    return isPush && !hub.rights.includes('contents') ? { status: 403 } : hub.git.answer(request);
  };
  return { name: isWrite ? 'git/push' : 'git/read', isWrite, body: request.bytes.toString('latin1', 0, 600), answer };
}

function apiRequest(hub, { method, url, headers, bytes }) {
  const body = bytes.length > 0 ? JSON.parse(bytes) : undefined;
  const path = url.pathname.replace(/^\/api\/v3/, '');
  const operation = operations.find((candidate) => candidate.method === method && candidate.pattern.test(path));
  const isGraphql = url.pathname === '/api/graphql';

  const run = () => {
    if (headers.authorization?.replace(/^(?:token|bearer) /i, '') !== hub.token)
      throw new Refusal(401, 'Bad credentials');
    if (isGraphql) return import('./graphql.js').then(({ answerGraphql }) => answerGraphql(hub, body));
    const query = Object.fromEntries(url.searchParams);
    const faults = operation ? violations(operation, query, body) : ['not served'];
    hub.violations.push(...faults.map((fault) => `${method} ${path}: ${fault}`));
    if (faults.length > 0) throw new Refusal(422, 'Invalid request');
    const { needs, run: handle } = handlers[operation.operationId];
    if (needs && !hub.rights.includes(needs)) throw new Refusal(403, 'Resource not accessible by integration');
    const named = Object.entries(operation.pattern.exec(path).groups ?? {}).map(([name, value]) => [
      name,
      decodeURIComponent(value),
    ]);
    const given = { ...query, ...body, ...Object.fromEntries(named) };
    if (hub.issues.get(+given.issue_number)?.isDeleted) throw new Refusal(410, 'This issue was deleted');
    return handle(hub, given);
  };
  const answer = async () => {
    try {
      const found = await run();
      const data = headers.accept === 'application/vnd.github.full+json' ? withHtml(hub, found) : found;
      if (data instanceof URL) return { status: 302, headers: { location: data.href } };
      if (method !== 'GET')
        return { status: data === undefined ? 204 : method === 'POST' && !isGraphql ? 201 : 200, body: data };
      const etag = `"${createHash('sha1').update(JSON.stringify(data)).digest('hex')}"`;
      return headers['if-none-match'] === etag ? { status: 304 } : { headers: { etag }, body: data };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return {
        status: error.status,
        body: { message: error.message, documentation_url: 'https://docs.github.com/rest' },
      };
    }
  };
  const isWrite = isGraphql ? body.query.startsWith('mutation') : method !== 'GET';
  return { name: isGraphql ? 'graphql' : operation?.operationId, isWrite, body, answer };
}
