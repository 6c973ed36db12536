// Runs the sample agent against a scripted model on loopback, with real MCP servers for its tools.
// usage: node scripted_model.mjs SAMPLE-AGENT
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

const folder = realpathSync(mkdtempSync(join(tmpdir(), "parley-agent-")));
const note = join(folder, "note.txt");
const config = join(folder, ".mcp.json");
const peer = (name, ...args) => ({ command: process.execPath, args: [`\${PEERS}/${name}/dist/index.js`, ...args] });
const mcpServers = {
  files: peer("@modelcontextprotocol/server-filesystem", "${workspaceFolder}"),
  everything: peer("@modelcontextprotocol/server-everything", "stdio"),
  unset: { command: "${NO_SUCH_VARIABLE}" },
  unusable: { url: "ftp://127.0.0.1/" },
  off: { command: "never-started", disabled: true },
};
writeFileSync(config, JSON.stringify({ mcpServers }));

// Each turn's calls: the tool, its arguments, and what the model must be told.
const turns = [
  [
    ["everything__get-sum", '{"a": 2, "b": "three"}', /^Error: .*\/b must be a number, not "three"/],
    ["everything__get-sum", '{"a": ', /^Error: invalid JSON/],
    ["everything__nothing", "{}", /^Error: there is no tool/],
    ["files__list_allowed_directories", "", /parley-agent-/],
  ],
  [
    ["everything__get-sum", '{"a": 2, "b": 3}', /is 5/],
    ["everything__get-tiny-image", "{}", /\[image of type image\/png, not shown\]/],
    ["files__write_file", JSON.stringify({ path: note, content: "five ✓" }), /note\.txt/],
  ],
  [["files__read_text_file", JSON.stringify({ path: note }), /^five ✓$/]],
];

const requests = [];
const model = createServer(async (request, response) => {
  const turn = requests.length;
  requests.push({ url: request.url, authorization: request.headers.authorization, ...(await json(request)) });
  const tool_calls = turns[turn]?.map(([name, args], n) => ({
    id: `call-${turn}-${n}`,
    type: "function",
    function: { name, arguments: args },
  }));
  const message = { role: "assistant", content: tool_calls ? null : "It is five.", tool_calls };
  response.end(JSON.stringify({ choices: [{ message }] }));
});
await once(model.listen(0, "127.0.0.1"), "listening");

try {
  const url = `http://127.0.0.1:${model.address().port}/v1`;
  const PEERS = fileURLToPath(new URL("../peers/node_modules", import.meta.url));
  const env = { ...process.env, PEERS, OPENAI_API_KEY: "test-key", no_proxy: "127.0.0.1" };
  const { stdout, stderr } = await promisify(execFile)(process.argv[2], [config, url, "scripted", "2 + 3?"], { env });
  assert.equal(stdout.trim(), "It is five.");
  assert.match(stderr, /^unset: .*NO_SUCH_VARIABLE/m);
  assert.match(stderr, /^unusable: .*http/m);
  assert.doesNotMatch(stderr, /^(off|files|everything):/m);
  assert.equal(readFileSync(note, "utf8"), "five ✓");

  const last = requests[turns.length];
  assert.deepEqual([last.url, last.authorization, last.model], ["/v1/chat/completions", "Bearer test-key", "scripted"]);
  const sum = last.tools.find((tool) => tool.function.name === "everything__get-sum");
  assert.deepEqual(sum.function.parameters.required, ["a", "b"]);
  turns.forEach((calls, turn) =>
    calls.forEach(([, , expected], n) =>
      assert.match(last.messages.find((message) => message.tool_call_id === `call-${turn}-${n}`).content, expected),
    ),
  );
  console.log(`the agent made ${turns.flat().length} calls, with ${last.tools.length} tools on offer`);
} finally {
  model.close();
  rmSync(folder, { recursive: true });
}
