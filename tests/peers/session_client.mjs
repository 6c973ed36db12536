// A session of the official TypeScript client, with server-everything's names. It prints each result on a line.
//
//   node session_client.mjs legacy|auto PROGRAM [ARG...]
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const [mode, command, ...args] = process.argv.slice(2);
const client = new Client({ name: "session", version: "1" }, { versionNegotiation: { mode }, capabilities: { elicitation: {} } });
client.setRequestHandler("elicitation/create", () => ({ action: "accept", content: { name: "Ada" } }));
await client.connect(new StdioClientTransport({ command, args }));

const show = async (request) => console.log(JSON.stringify(await request.catch((error) => ({ refused: error.message }))));
const call = (name, values, options) => show(client.callTool({ name, arguments: values }, options));

const { tools } = await client.listTools();
console.log(`${client.getNegotiatedProtocolVersion()} with ${tools.length} tools`);
await call("get-sum", { a: 1, b: 2 });
await call("get-structured-content", { location: "Chicago" });
await call("echo", { mesage: "misspelt" });
await call("trigger-elicitation-request", {});
await call("trigger-long-running-operation", { duration: 0.02, steps: 2 }, { onprogress() {} });
if (tools.some((tool) => tool.name === "route")) await call("route", { region: "north" });
await show(client.readResource({ uri: "demo://resource/dynamic/text/1" }));
await show(client.getPrompt({ name: "args-prompt", arguments: { city: "Oslo" } }));
await client.close();
