// An HTTP server on loopback that wants a bearer token, and is its own authorization server. It prints its URL.
//
//   node locked.mjs [CERTIFICATE KEY]   with these, on TLS
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { text } from 'node:stream/consumers';

const token = 'open-sesame-0123456789';

const [cert, key] = process.argv.slice(2).map((file) => readFileSync(file));
const server = cert ? createSecureServer({ cert, key }) : createServer();
let origin;

server.on('request', async (request, response) => {
  const { pathname, searchParams } = new URL(request.url, origin);
  const body = await text(request);
  const send = (status, value, headers = {}) =>
    response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(value));

  if (pathname.startsWith('/.well-known/oauth-protected-resource'))
    return send(200, { resource: `${origin}/mcp`, authorization_servers: [origin] });
  if (pathname === '/.well-known/oauth-authorization-server')
    return send(200, {
      issuer: origin,
      authorization_endpoint: `${origin}/authorize`,
      token_endpoint: `${origin}/token`,
      registration_endpoint: `${origin}/register`,
      response_types_supported: ['code'],
      code_challenge_methods_supported: ['S256'],
      token_endpoint_auth_methods_supported: ['none'],
    });
  if (pathname === '/register') return send(201, { ...JSON.parse(body), client_id: 'client' });
  if (pathname === '/authorize') {
    const query = new URLSearchParams({ code: 'code', state: searchParams.get('state') });
    return send(302, {}, { location: `${searchParams.get('redirect_uri')}?${query}` });
  }
  if (pathname === '/token') return send(200, { access_token: token, token_type: 'Bearer', expires_in: 3600 });
  if (request.headers.authorization !== `Bearer ${token}`) return send(401, {}, { 'www-authenticate': 'Bearer' });

  const { id, method } = JSON.parse(body);
  const result = {
    'server/discover': {
      supportedVersions: ['2026-07-28'],
      capabilities: { tools: {} },
      _meta: { 'io.modelcontextprotocol/serverInfo': { name: 'locked', version: '1' } },
    },
    'tools/list': { tools: [{ name: 'whoami', inputSchema: { type: 'object' } }] },
    'tools/call': { content: [{ type: 'text', text: `you hold ${token}` }] },
  }[method];
  send(200, { jsonrpc: '2.0', id, result: { resultType: 'complete', ttlMs: 0, cacheScope: 'private', ...result } });
});
server.listen(0, '127.0.0.1', () => {
  origin = `${cert ? 'https://localhost' : 'http://127.0.0.1'}:${server.address().port}`;
  console.log(`${origin}/mcp`);
});
