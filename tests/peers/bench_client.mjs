// The official TypeScript client's side of the benchmark: SERVER|URL SHAPE TOOL SIZE SECONDS.
import assert from "node:assert";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const [target, shape, tool] = process.argv.slice(2);
const [size, seconds] = process.argv.slice(5).map(Number);

async function connect() {
  const versionNegotiation = { mode: process.env.MODERN ? { pin: "2026-07-28" } : "legacy" };
  const client = new Client({ name: "bench", version: "1" }, { versionNegotiation, listMaxPages: 0 });
  await client.connect(
    target.startsWith("http")
      ? new StreamableHTTPClientTransport(new URL(target))
      : new StdioClientTransport({ command: target, env: process.env, maxBufferSize: 1 << 30 }));
  return client;
}

async function call(client, args = tool === "echo" ? { message: "hello" } : { n: size }) {
  const { content: [block], structuredContent } = await client.callTool({ name: tool, arguments: args });
  if (block.type === "image") assert(Buffer.from(block.data, "base64").length === (size / 4) * 3);
  else assert(structuredContent ? structuredContent.rows.length === size : block.text.length > 0);
  return 1;
}

const client = await connect();
const upload = shape === "upload" && { message: "x".repeat(size) };
if (shape === "validate") await client.listTools();
const step = {
  call: () => call(client),
  validate: () => call(client),
  upload: () => call(client, upload),
  list: async () => (assert((await client.listTools()).tools.length === size), 1),
  pages: async () => (assert((await client.listResources()).resources.length === size), 1),
  async window() {
    await Promise.all(Array.from({ length: 64 }, async () => {
      for (let turn = 0; turn < 10; turn++) await call(client);
    }));
    return 640;
  },
  async connect() {
    const fresh = await connect();
    await call(fresh);
    await fresh.close();
    return 1;
  },
}[shape];

async function rate(milliseconds) {
  const start = performance.now();
  let operations = 0;
  while (performance.now() - start < milliseconds) operations += await step();
  return (operations * 1000) / (performance.now() - start);
}

// The just-in-time compiler needs about this long to reach its speed.
await rate(3000);
console.log(`rate=${await rate(seconds * 1000)}`);
await client.close();
