import { listen, send } from './http.js';

const claims = Buffer.from(JSON.stringify({ scp: 'Actions.Results:run:job' })).toString('base64url');

/** A stand-in for the service that takes a job's artifacts, and for the store behind it. */
export async function artifactService() {
  const service = { created: [], blocks: [], isDown: false };
  const server = await listen(({ url, bytes }, response) => {
    if (service.isDown) return send(response, { status: 403, body: { msg: 'The storage quota has been hit.' } });
    if (url.pathname.endsWith('/CreateArtifact')) {
      service.created.push(JSON.parse(bytes));
      return send(response, { body: { ok: true, signed_upload_url: `${server.url}/account/container/blob?sig=x` } });
    }
    if (url.pathname.endsWith('/FinalizeArtifact')) return send(response, { body: { ok: true, artifact_id: '77' } });
    if (url.searchParams.get('comp') !== 'blocklist') service.blocks.push(bytes);
    return send(response, { status: 201 });
  });
  const env = { ACTIONS_RESULTS_URL: server.url, ACTIONS_RUNTIME_TOKEN: `e30.${claims}.madeUp` };
  return Object.assign(service, { env, [Symbol.dispose]: server.close });
}
