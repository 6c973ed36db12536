// Skills and Events, as the official TypeScript package serves them. The tool "ring" makes an event happen.
//
//   node extensions_server.mjs          stdio
//   node extensions_server.mjs --http   a free loopback port, whose URL it prints; it exits when its stdin ends
import { createServer } from "node:http";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { McpServer, createMcpHandler } from "@modelcontextprotocol/server";
import { EventsExtension } from "@modelcontextprotocol/server/ext/events";
import { SkillCatalog, memorySkillFiles } from "@modelcontextprotocol/server/ext/skills";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

const skills = await SkillCatalog.load(memorySkillFiles({
  "billing/refunds/SKILL.md":
    "---\r\nname: refunds\r\ndescription: >-\r\n  Refunds,\r\n  café style\r\nmetadata:\r\n  version: '2.1'\r\n---\r\nBe kind.\r\n",
  "billing/refunds/templates/a reply.md": "Dear customer",
  "billing/refunds/templates/logo.png": Uint8Array.of(0x89, 0, 0xff),
}));

const events = new EventsExtension({ defaultNextPollMs: 10 });
const bell = events.registerEvent("door.rang", {
  description: "Somebody is at the door",
  emitOnly: true,
  replay: true,
  inputSchema: z.object({ door: z.string().meta({ "x-mcp-header": "Door" }) }),
  payloadSchema: z.object({ door: z.string() }),
  match: (_, event, { door }) => event.data.door === door,
});

function makeServer() {
  const server = new McpServer({ name: "extensions", version: "1.0.0" }, { extensions: [skills, events] });
  server.registerTool("ring", { inputSchema: z.object({ door: z.string(), id: z.string() }) }, async ({ door, id }) => {
    await bell.emit({ eventId: id, data: { door } });
    return { content: [] };
  });
  return server;
}

if (process.argv.includes("--http")) {
  await import("./on_loopback.mjs");
  createServer(toNodeHandler(createMcpHandler(makeServer))).listen();
} else {
  serveStdio(makeServer);
}
