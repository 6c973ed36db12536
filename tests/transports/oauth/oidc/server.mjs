// The oidc-provider package as an authorization server, and on another port an MCP server that takes its tokens. It
// prints the MCP server's URL. A GET of /expire there makes the access tokens so far invalid.
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import Provider from 'oidc-provider';

async function listen() {
  const server = createServer();
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  return [server, `http://127.0.0.1:${server.address().port}`];
}
const [issuerServer, issuer] = await listen();
const [mcpServer, origin] = await listen();

console.info = console.warn = () => {};
const provider = new Provider(issuer, {
  clients: [{
    client_id: 'app',
    client_secret: 'secret-of-app',
    application_type: 'native',
    redirect_uris: ['http://localhost/callback'],
    grant_types: ['authorization_code', 'refresh_token'],
  }],
  scopes: ['openid', 'offline_access', 'read', 'write'],
  rotateRefreshToken: true,
  features: {
    devInteractions: { enabled: false },
    registration: { enabled: true },
    revocation: { enabled: true },
    resourceIndicators: { getResourceServerInfo: () => ({ scope: 'read write', accessTokenFormat: 'opaque' }) },
  },
});

/// Stands in for a person who agrees to everything.
async function agree(request, response) {
  const { params } = await provider.interactionDetails(request, response);
  const grant = new provider.Grant({ accountId: 'person', clientId: params.client_id });
  grant.addOIDCScope(params.scope);
  grant.addResourceScope(params.resource, params.scope.replace(' offline_access', ''));
  await provider.interactionFinished(request, response, {
    login: { accountId: 'person' },
    consent: { grantId: await grant.save() },
  });
}
const serveIssuer = provider.callback();
issuerServer.on('request', (request, response) =>
  (request.url.startsWith('/interaction/') ? agree : serveIssuer)(request, response));

const used = new Set();
mcpServer.on('request', async (request, response) => {
  const body = await text(request);
  const send = (status, value, headers = {}) =>
    response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(value));
  if (request.url.startsWith('/.well-known/oauth-protected-resource'))
    return send(200, { resource: `${origin}/mcp`, authorization_servers: [issuer], scopes_supported: ['read'] });
  if (request.url === '/expire') return send(200, await Promise.all([...used].map((token) => token.destroy())));

  const token = await provider.AccessToken.find(request.headers.authorization?.split(' ')[1] ?? '');
  if (token?.aud !== `${origin}/mcp`) return send(401, {}, { 'www-authenticate': 'Bearer' });
  used.add(token);
  const { id, method } = JSON.parse(body);
  const result = {
    'server/discover': { supportedVersions: ['2026-07-28'], capabilities: { tools: {} } },
    'tools/list': { tools: [{ name: 'scope', inputSchema: { type: 'object' } }] },
    'tools/call': { content: [{ type: 'text', text: token.scope }] },
  }[method];
  send(200, { jsonrpc: '2.0', id, result: { resultType: 'complete', ttlMs: 0, cacheScope: 'private', ...result } });
});
console.log(`${origin}/mcp`);
