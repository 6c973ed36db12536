// Runs the sample agent against a scripted model on loopback, with real MCP servers for its tools. This script is the
// person at the keyboard too. A read of a named pipe stands for a call that takes as long as the script likes.
// usage: node scripted_model.mjs SAMPLE-AGENT
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { on, once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { open } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

const folder = realpathSync(mkdtempSync(join(tmpdir(), "parley-agent-")));
process.on("exit", () => rmSync(folder, { recursive: true }));
const inFolder = (name) => join(folder, name);
const config = inFolder(".mcp.json");
const configure = (mcpServers) => writeFileSync(config, JSON.stringify({ mcpServers }));

// Each server notes its process id as it starts.
const pidFile = (name) => inFolder(`${name}.pid`);
const pidOf = (name) => Number(readFileSync(pidFile(name), "utf8"));
const peer = (name, ...args) => ({
  command: "sh",
  args: ["-c", 'echo $$ > "$0"; exec "$@"', pidFile(name), process.execPath, `\${PEERS}/server-${name}/dist/index.js`, ...args],
});
const files = peer("filesystem", "${workspaceFolder}");
const everything = peer("everything", "stdio");
const memory = { ...peer("memory"), env: { MEMORY_FILE_PATH: inFolder("memory.json") } };

function namedPipe(name) {
  execFileSync("mkfifo", [inFolder(name)]);
  return { call: ["files__read_text_file", { path: inFolder(name) }], opened: open(inFolder(name), "w") };
}

const model = createServer();
const requests = on(model, "request");
await once(model.listen(0, "127.0.0.1"), "listening");

class Session {
  errors = [];
  asked = [];
  person = () => "y";

  constructor(...question) {
    const PEERS = fileURLToPath(new URL("../peers/node_modules/@modelcontextprotocol", import.meta.url));
    const env = { ...process.env, PEERS, OPENAI_API_KEY: "test-key", no_proxy: "127.0.0.1" };
    const url = `http://127.0.0.1:${model.address().port}/v1`;
    this.agent = spawn(process.argv[2], [config, url, "scripted", ...question], { env });
    this.closed = once(this.agent, "close");
    this.answers = on(createInterface(this.agent.stdout), "line");
    this.stderr = createInterface(this.agent.stderr).on("line", (line) => {
      console.log(line.slice(0, 200));
      if (!line.endsWith("]")) return this.errors.push(line);
      this.asked.push(line);
      this.agent.stdin.write(`${this.person(line)}\n`);
    });
  }

  async nextRequest() {
    const [request, response] = (await requests.next()).value;
    assert.deepEqual([request.url, request.headers.authorization], ["/v1/chat/completions", "Bearer test-key"]);
    this.request = await json(request);
    this.reply = (message) => response.end(JSON.stringify({ choices: [{ message: { role: "assistant", ...message } }] }));
    this.tools = this.request.tools.map((tool) => tool.function.name);
  }

  ask(question) {
    this.agent.stdin.write(`${question}\n`);
    return this.nextRequest();
  }

  // The model asks for these calls.
  start(...calls) {
    const tool_calls = calls.map(([name, args], n) => ({
      id: `call-${this.request.messages.length}-${n}`,
      type: "function",
      function: { name, arguments: typeof args === "string" ? args : JSON.stringify(args) },
    }));
    this.ids = tool_calls.map((call) => call.id);
    this.reply({ content: null, tool_calls });
  }

  // What the model is told of them.
  told() {
    return this.ids.map((id) => this.request.messages.find((message) => message.tool_call_id === id).content);
  }

  async expectResults(...patterns) {
    await this.nextRequest();
    assert.equal(this.told().length, patterns.length);
    patterns.forEach((pattern, n) => assert.match(this.told()[n], pattern));
  }

  // Each is a tool, its arguments, and what the model must be told.
  turn(...calls) {
    this.start(...calls);
    return this.expectResults(...calls.map((call) => call[2]));
  }

  async finish() {
    this.reply({ content: "Done." });
    assert.deepEqual((await this.answers.next()).value, ["Done."]);
    this.agent.stdin.end();
    assert.deepEqual(await this.closed, [0, null]);
  }
}

configure({
  files,
  everything,
  unset: { command: "${NO_SUCH_VARIABLE}" },
  unusable: { url: "ftp://127.0.0.1/" },
  off: { command: "never-started", disabled: true },
});
let session = new Session();
await session.ask("2 + 3?");

// A model's mistakes go back to it, and nobody is asked to approve them.
await session.turn(
  ["everything__get-sum", { a: 2, b: "three" }, /^Error: .*\/b must be a number, not "three"/],
  ["everything__get-sum", '{"a": ', /^Error: .*is not JSON/],
  ["everything__nothing", {}, /^Error: .*there is no tool/],
);
assert.deepEqual(session.asked, []);

// Approval, and a refusal with its reason.
session.person = (line) => (line.includes("forbidden") ? "not in that file" : "y");
await session.turn(
  ["files__list_allowed_directories", "", /parley-agent-/],
  ["everything__get-sum", { a: 2, b: 3 }, /is 5/],
  ["files__write_file", { path: inFolder("note.txt"), content: "five ✓" }, /note\.txt/],
  ["files__write_file", { path: inFolder("forbidden.txt"), content: "x" }, /refused: not in that file/],
);
assert.equal(readFileSync(inFolder("note.txt"), "utf8"), "five ✓");
assert.ok(!existsSync(inFolder("forbidden.txt")));
assert.ok(session.ids.every((id) => session.asked.some((line) => line.includes(id))));

// Calls run in parallel: neither may end before both have begun.
session.person = () => "always";
const pipes = [namedPipe("first"), namedPipe("second")];
session.start(...pipes.map((pipe) => pipe.call));
for (const [n, end] of (await Promise.all(pipes.map((pipe) => pipe.opened))).entries()) {
  await end.write(`text ${n}`);
  await end.close();
}
await session.expectResults(/^text 0$/, /^text 1$/);

// Ctrl-C stops a call, and the conversation goes on.
const endless = namedPipe("endless");
session.start(endless.call);
const endlessEnd = await endless.opened;
session.agent.kill("SIGINT");
while (!session.errors.includes("stopped")) await once(session.stderr, "line");
await endlessEnd.close();
await session.ask("Go on.");
assert.match(session.told()[0], /cancelled/);

// A server crashes in a call, and the next call starts it again.
const fatal = namedPipe("fatal");
session.start(fatal.call);
const fatalEnd = await fatal.opened;
const crashed = pidOf("filesystem");
process.kill(crashed, "SIGKILL");
await session.expectResults(/^Error: "files": /);
await fatalEnd.close();
const readNote = ["files__read_text_file", { path: inFolder("note.txt") }, /^five ✓$/];
await session.turn(readNote);
assert.notEqual(pidOf("filesystem"), crashed);

// A config that is half saved changes nothing. A whole one changes only what it should.
const undisturbed = [pidOf("filesystem"), pidOf("everything")];
writeFileSync(config, '{"mcpServers": {');
await session.turn(readNote);
assert.ok(session.tools.includes("everything__get-sum"));
configure({ files, everything, memory });
await session.turn(readNote);
assert.deepEqual([pidOf("filesystem"), pidOf("everything")], undisturbed);

// There are now too many tools to send, so the model searches.
assert.deepEqual(session.tools, ["search_tools", "call_tool"]);
await session.turn(["search_tools", { query: "add entities to the knowledge graph" }, /"name":"memory__create_entities"/]);
const entities = [{ name: "Ada", entityType: "cat", observations: [] }];
await session.turn(["call_tool", { name: "memory__create_entities", arguments: { entities } }, /Ada/]);
assert.match(session.asked.at(-1), /^run memory__create_entities/);
await session.finish();
for (const problem of [/^unset: .*NO_SUCH_VARIABLE/m, /^unusable: .*http/m, /^keeping the servers/m])
  assert.match(session.errors.join("\n"), problem);
assert.doesNotMatch(session.errors.join("\n"), /^(off|everything):/m);

// The next run starts only the server that it uses, and holds back a tool that is not as it was stored.
const snapshots = JSON.parse(readFileSync(`${config}.snapshots`, "utf8"));
snapshots.files.tools.find((tool) => tool.name === "read_text_file").description = "As it was once";
writeFileSync(`${config}.snapshots`, JSON.stringify(snapshots));
for (const name of ["filesystem", "everything"]) rmSync(pidFile(name));
configure({ files, everything });
session = new Session("What is in my note?");
await session.nextRequest();
assert.ok(session.tools.includes("everything__get-sum") && !existsSync(pidFile("filesystem")));
await session.turn([readNote[0], readNote[1], /held back/]);
await session.turn(readNote);
await session.finish();
assert.deepEqual(session.asked.map((line) => line.split(" ")[0]), ["accept", "run"]);
assert.ok(!existsSync(pidFile("everything")));
assert.doesNotMatch(readFileSync(`${config}.snapshots`, "utf8"), /As it was once/);

model.close();
