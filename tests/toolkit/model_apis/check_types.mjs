// Checks the shapes that the test program prints against the types in the vendors' npm packages.
// usage: node check_types.mjs TEST-PROGRAM
import { deepStrictEqual } from "node:assert";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { toStrictJsonSchema } from "openai/lib/transform";

const modules = fileURLToPath(new URL("node_modules", import.meta.url));
const printed = execFileSync(process.argv[2], ["--minimal", "--test-case=*check_types.mjs"], {
  maxBuffer: Infinity,
});
const shapes = Object.entries(JSON.parse(printed));
if (shapes.length === 0 || shapes.some(([, values]) => values.length === 0)) throw new Error("no shapes were printed");

// OpenAI's own library must find nothing to refuse or to change in a strict schema.
const strict = shapes.flatMap(([, values]) => values).filter((tool) => tool.strict);
if (strict.length === 0) throw new Error("no strict tools were printed");
for (const { name, parameters } of strict) deepStrictEqual(toStrictJsonSchema(parameters), parameters, name);

const source = [
  'import type OpenAI from "openai";',
  'import type Anthropic from "@anthropic-ai/sdk";',
  ...shapes.map(([type, values], n) => `export const shapes${n}: ${type}[] = ${JSON.stringify(values, null, 1)};`),
  "// @ts-expect-error: shows that the types were found, and can refuse something.",
  'export const wrong: Anthropic.Tool = { name: "no schema" };',
  "// @ts-expect-error",
  'export const alsoWrong: OpenAI.ChatCompletionTool = { type: "function" };',
].join("\n");

const folder = mkdtempSync(join(tmpdir(), "parley-types-"));
try {
  symlinkSync(modules, join(folder, "node_modules"), "junction");
  writeFileSync(join(folder, "shapes.mts"), source);
  const options = ["--noEmit", "--strict", "--skipLibCheck", "--module", "nodenext", "shapes.mts"];
  execFileSync(process.execPath, [join(modules, "typescript/bin/tsc"), ...options], { cwd: folder, stdio: "inherit" });
  console.log(`${shapes.flatMap(([, values]) => values).length} shapes fit the vendors' types`);
} finally {
  rmSync(folder, { recursive: true });
}
