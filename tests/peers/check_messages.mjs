// Checks a client's messages against the official schema of a revision. Prints the ones that fail, and exits with 1.
//
//   node check_messages.mjs SCHEMA.json MESSAGES.json
import { readFileSync } from "node:fs";
import Ajv from "ajv";
import Ajv2020 from "ajv/dist/2020.js";

const [schema, messages] = process.argv.slice(2).map((path) => JSON.parse(readFileSync(path, "utf8")));
const section = schema.$defs ? "$defs" : "definitions";
const ajv = new (schema.$defs ? Ajv2020 : Ajv)({ strict: false, validateFormats: false }).addSchema(schema, "mcp");
const named = (...names) => names.find((name) => name in schema[section]);

// A union such as ClientResult accepts anything, so each message is held to the one definition that is meant for it.
const forMethod = (method) =>
  Object.keys(schema[section]).find((name) => schema[section][name].properties?.method?.const === method);
const forResult = (result) =>
  "roots" in result ? "ListRootsResult" : "action" in result ? "ElicitResult" : "model" in result ? "CreateMessageResult" : "Result";

function expectations(message) {
  if (message.error) return [[named("JSONRPCErrorResponse", "JSONRPCError"), message]];
  if (message.result) return [["JSONRPCResponse", message], [forResult(message.result), message.result]];
  const envelope = ["id" in message ? "JSONRPCRequest" : "JSONRPCNotification", message];
  // The tasks extension has no definitions in the core schema.
  if (message.method.startsWith("tasks/") && "DiscoverRequest" in schema[section]) return [envelope, ["RequestParams", message.params]];
  return [envelope, [forMethod(message.method), message]];
}

for (const message of messages) {
  for (const [name, value] of expectations(message)) {
    if (name && ajv.validate(`mcp#/${section}/${name}`, value)) continue;
    console.log(JSON.stringify(message), name ? `is no ${name}: ${ajv.errorsText()}` : "is not part of this revision");
    process.exitCode = 1;
  }
}
