// A small ticket system on the official TypeScript package, in both eras.
//
//   node tickets.mjs          stdio
//   node tickets.mjs PORT     HTTP on that loopback port
import { createServer } from "node:http";
import { randomUUID } from "node:crypto";
import { createRequire } from "node:module";

const require = createRequire(new URL("../../peers/", import.meta.url));
const { NodeStreamableHTTPServerTransport, toNodeHandler } = require("@modelcontextprotocol/node");
const { McpServer, createMcpHandler, inputRequired } = require("@modelcontextprotocol/server");
const { serveStdio } = require("@modelcontextprotocol/server/stdio");
const { z } = require("zod");

const tickets = new Map();
const result = (value) => ({ content: [{ type: "text", text: JSON.stringify(value) }], structuredContent: value });

function makeServer(updated) {
  const server = new McpServer({ name: "tickets", version: "1.0.0" }, { capabilities: { logging: {}, resources: { subscribe: true } } });
  const tool = (name, input, run) => server.registerTool(name, { inputSchema: z.object(input) }, run);
  for (const method of ["resources/subscribe", "resources/unsubscribe"]) server.server.setRequestHandler(method, () => ({}));

  tool("create", { title: z.string(), key: z.string() }, async ({ title, key }, { mcpReq }) => {
    const ticket = { id: `T-${tickets.size + 1}`, title, key, state: "open" };
    tickets.set(ticket.id, ticket);
    await mcpReq.log("debug", "storing");
    await mcpReq.log("warning", `created ${ticket.id}`);
    return result(ticket);
  });
  tool("close", { id: z.string() }, ({ id }, { mcpReq }) => {
    const answer = mcpReq.inputResponses?.why;
    const requestedSchema = { type: "object", properties: { reason: { type: "string" } }, required: ["reason"] };
    if (!answer) return inputRequired({ inputRequests: { why: inputRequired.elicit({ message: "Why?", requestedSchema }) } });
    // It takes three looks to be closed.
    Object.assign(tickets.get(id), { state: "closing", reason: answer.content.reason, looks: 0 });
    const uri = `ticket://${id}`;
    setTimeout(() => (updated ? updated(uri) : server.server.sendResourceUpdated({ uri })), 20);
    return result({});
  });
  tool("show", { id: z.string() }, ({ id }) => {
    const ticket = tickets.get(id);
    if (++ticket.looks === 3) ticket.state = "closed";
    return result(ticket);
  });
  tool("complain", { words: z.string(), exit: z.boolean().optional() }, ({ words, exit }) => {
    process.stderr.write(`${words}\n`);
    if (exit) process.exit(3);
    throw new Error(`the token is ${process.env.API_TOKEN}`);
  });
  return server;
}

// A 2025 client needs a session, to be asked or told anything.
async function serveLegacy(sessions, request, response) {
  let transport = sessions.get(request.headers["mcp-session-id"]);
  if (!transport) {
    transport = new NodeStreamableHTTPServerTransport({ sessionIdGenerator: randomUUID, onsessioninitialized: (id) => sessions.set(id, transport) });
    await makeServer().connect(transport);
  }
  await transport.handleRequest(request, response);
}

if (process.argv[2]) {
  const sessions = new Map();
  const modern = createMcpHandler(() => makeServer((uri) => modern.notify.resourceUpdated(uri)), { legacy: "reject" });
  const serveModern = toNodeHandler(modern);
  createServer((request, response) =>
    request.headers["mcp-protocol-version"] >= "2026" ? serveModern(request, response) : serveLegacy(sessions, request, response),
  ).listen(Number(process.argv[2]), "127.0.0.1");
  process.stdin.on("end", () => process.env.STAY || process.exit()).resume();
} else {
  serveStdio(() => makeServer());
}
