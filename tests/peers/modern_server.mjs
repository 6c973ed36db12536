// A server that speaks only 2026-07-28, on the official TypeScript package. Its tools, resources and prompts have the
// names of server-everything's, so that one test body serves both eras.
//
//   node modern_server.mjs          stdio
//   node modern_server.mjs --http   a free loopback port, whose URL it prints; it exits when its stdin ends
import { createServer } from "node:http";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { McpServer, ResourceTemplate, completable, createMcpHandler, inputRequired } from "@modelcontextprotocol/server";
import { InMemoryTaskStore, TasksExtension } from "@modelcontextprotocol/server/ext/tasks";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

const watchedUri = "demo://resource/dynamic/text/1";
const store = new InMemoryTaskStore();
const text = (words) => ({ content: [{ type: "text", text: words }] });
let httpHandler;
let countedReads = 0;

function addTools(server, tasks) {
  const tool = (name, input, run, more = {}) => server.registerTool(name, { inputSchema: z.object(input), ...more }, run);
  const asking = (name, input, request) =>
    tool(name, input, (args, { mcpReq }) =>
      mcpReq.inputResponses?.answer
        ? text(JSON.stringify(mcpReq.inputResponses.answer))
        : inputRequired({ inputRequests: { answer: request(args) } }));

  tool("echo", { message: z.string() }, ({ message }) => text(`Echo: ${message}`));
  tool("get-sum", { a: z.number(), b: z.number() }, ({ a, b }) => text(`The sum of ${a} and ${b} is ${a + b}.`));
  tool("get-tiny-image", {}, () => ({
    content: [{ type: "image", mimeType: "image/png", data: Buffer.from("\x89PNG\r\n", "latin1").toString("base64") }],
  }));
  const weather = { temperature: 36, conditions: "Light rain / drizzle", humidity: 82 };
  tool("get-structured-content", { location: z.enum(["Chicago"]) }, () => ({ ...text("weather"), structuredContent: weather }), {
    outputSchema: z.object({ temperature: z.number(), conditions: z.string(), humidity: z.number() }),
  });
  tool("trigger-long-running-operation", { duration: z.number(), steps: z.number() }, async ({ duration, steps }, { mcpReq }) => {
    for (let progress = 1; progress <= steps && !mcpReq.signal.aborted; progress++) {
      await new Promise((resolve) => setTimeout(resolve, (duration * 1000) / steps));
      const params = { progressToken: mcpReq._meta.progressToken, progress, total: steps };
      await mcpReq.notify({ method: "notifications/progress", params });
    }
    return text("Long running operation completed.");
  });
  tool("route", { region: z.string().meta({ "x-mcp-header": "Region" }) }, ({ region }) => text(region));

  asking("trigger-elicitation-request", {}, () =>
    inputRequired.elicit({
      message: "Please provide inputs",
      requestedSchema: { type: "object", properties: { name: { type: "string" }, integer: { type: "integer", default: 42 } } },
    }));
  asking("trigger-url-elicitation", { url: z.string() }, ({ url }) => inputRequired.elicitUrl({ message: "Open it", url }));
  asking("trigger-sampling-request", { prompt: z.string() }, ({ prompt }) =>
    inputRequired.createMessage({ messages: [{ role: "user", content: { type: "text", text: prompt } }], maxTokens: 100 }));
  asking("get-roots-list", {}, () => inputRequired.listRoots());

  tool("toggle-subscriber-updates", {}, async () => {
    httpHandler ? httpHandler.notify.resourceUpdated(watchedUri) : await server.server.sendResourceUpdated({ uri: watchedUri });
    return text("Sent");
  });
  tool("gzip-file-as-resource", { name: z.string(), data: z.string() }, () => {
    httpHandler ? httpHandler.notify.resourcesChanged() : server.sendResourceListChanged();
    return text("Added");
  });
  tool("toggle-simulated-logging", {}, async (_, { mcpReq }) => {
    await mcpReq.log("error", "a log line");
    return text("Logged");
  });
  tool("simulate-research-query", { topic: z.string() }, async ({ topic }, context) => {
    const task = await tasks.create(context, { pollIntervalMs: 20 });
    setTimeout(() => store.handle(task.taskId).complete(text(`Research Report: ${topic}`)).catch(() => {}), 500).unref();
    return task;
  });
}

function makeServer() {
  const tasks = new TasksExtension(store);
  const server = new McpServer(
    { name: "modern", version: "1.0.0" },
    { capabilities: { logging: {}, resources: { subscribe: true } }, instructions: "For tests.", extensions: [tasks] });
  addTools(server, tasks);

  server.registerResource("counter", "demo://counter", { cacheHint: { ttlMs: 600_000, cacheScope: "public" } }, (uri) => ({
    contents: [{ uri: uri.href, text: String(++countedReads) }],
  }));
  const family = (kind) => new ResourceTemplate(`demo://resource/dynamic/${kind}/{resourceId}`, { list: undefined });
  server.registerResource("text", family("text"), {}, (uri, { resourceId }) => ({
    contents: [{ uri: uri.href, text: `Resource ${resourceId}` }],
  }));
  server.registerResource("blob", family("blob"), {}, (uri, { resourceId }) => ({
    contents: [{ uri: uri.href, blob: btoa(`Resource ${resourceId}`) }],
  }));

  const prompt = (words) => ({ messages: [{ role: "user", content: { type: "text", text: words } }] });
  server.registerPrompt("args-prompt", { argsSchema: z.object({ city: z.string() }) }, ({ city }) => prompt(`Weather in ${city}?`));
  const department = completable(z.string(), (typed) => ["Engineering", "Sales"].filter((name) => name.startsWith(typed)));
  server.registerPrompt("completable-prompt", { argsSchema: z.object({ department }) }, () => prompt("Promote"));
  return server;
}

if (process.argv.includes("--http")) {
  await import("./on_loopback.mjs");
  httpHandler = createMcpHandler(makeServer, { legacy: "reject" });
  createServer(toNodeHandler(httpHandler)).listen();
} else {
  serveStdio(makeServer, { legacy: "reject" });
}
