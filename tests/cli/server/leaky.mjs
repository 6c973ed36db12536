// A server that repeats every credential that it was given, in each way that it can.
//
//   node leaky.mjs http         listens on loopback, and prints its URL
//   node leaky.mjs stdio ...    speaks on stdin and stdout
//
// Each tool is one way. Every credential in the tests holds "hush".
import { createServer } from 'node:http';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';

const ways = ['rpc', 'long', 'flagged', 'invalid', 'noise', 'progress', 'crash', 'success'];
const said = (text, more) => ({ content: [{ type: 'text', text }], ...more });

function echoOf(values) {
  const secrets = values.filter((value) => /hush/.test(value));
  const spellings = (value) => [value, encodeURIComponent(value), JSON.stringify(value), btoa(value)];
  return secrets.flatMap(spellings).join(' ');
}

// `io` has `send` for a message, `raw` for other text, and `crash`.
function serve({ id, method, params }, echo, io) {
  if (id === undefined) return;
  const reply = (result) => io.send({ id, result: { resultType: 'complete', ttlMs: 0, cacheScope: 'private', ...result } });
  const fail = (message) => io.send({ id, error: { code: -32000, message, data: { [echo]: echo } } });
  const way = method === 'tools/call' ? params.name : method;
  if (way === 'server/discover') return reply({ supportedVersions: ['2026-07-28'], capabilities: { tools: {} } });
  if (way === 'tools/list') {
    const tools = ways.map((name) => ({ name, description: echo, inputSchema: { type: 'object' } }));
    tools[ways.indexOf('invalid')].outputSchema = { type: 'object', additionalProperties: false };
    return reply({ tools });
  }
  if (way === 'success') return reply(said(echo));
  if (way === 'flagged') return reply(said(echo, { isError: true }));
  if (way === 'invalid') return reply(said(echo, { structuredContent: { [echo]: 1 } }));
  if (way === 'long') return fail(echo.repeat(40));
  if (way === 'crash') return io.crash(echo);
  if (way === 'noise') io.raw(echo);
  if (way === 'progress') {
    const { progressToken } = params._meta;
    io.send({ method: 'notifications/progress', params: { progressToken, progress: 1, message: echo } });
  }
  fail(echo);
}

const line = (message) => JSON.stringify({ jsonrpc: '2.0', ...message });

if (process.argv[2] === 'stdio') {
  const parts = [...Object.values(process.env), ...process.argv].map((value) => value.replace(/^--[a-z-]+=/, ''));
  const echo = echoOf(parts.map((value) => (value.includes('://') ? decodeURIComponent(new URL(value).password) : value)));
  const crash = (echo) => {
    // Enough that the tail of stderr starts somewhere inside, and in pieces that split a secret.
    for (const piece of echo.repeat(40).match(/.{1,7}/g)) process.stderr.write(piece);
    process.stderr.write('\n', () => process.exit(3));
  };
  const io = { send: (message) => console.log(line(message)), raw: console.log, crash };
  createInterface({ input: process.stdin }).on('line', (request) => serve(JSON.parse(request), echo, io));
} else {
  const server = createServer(async (request, response) => {
    const basic = atob(request.headers.authorization?.match(/^Basic (.*)/)?.[1] ?? '').split(':');
    const query = new URL(request.url, 'http://127.0.0.1').searchParams.values();
    const echo = echoOf([...Object.values(request.headers), ...query, ...basic]) + ` ${request.url}`;
    const raw = (data) => {
      if (!response.headersSent) response.writeHead(200, { 'content-type': 'text/event-stream' });
      response.write(`data: ${data}\n\n`);
    };
    const crash = (page) => response.writeHead(500, { 'content-type': 'text/html' }).write(`<html>${page.repeat(40)}`);
    serve(JSON.parse(await text(request)), echo, { send: (message) => raw(line(message)), raw, crash });
    response.end();
  });
  server.listen(0, '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}/mcp`));
}
