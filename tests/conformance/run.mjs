// Runs every client scenario of the official conformance suite, and scores it more strictly than the suite does: a
// warning fails a scenario, and so does having no check that ran.
//
//     node run.mjs CLIENT [SCENARIO...]
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { fileURLToPath } from "node:url";

const suite = new URL("node_modules/@modelcontextprotocol/conformance/", import.meta.url);
const [client, ...chosen] = process.argv.slice(2);
const revisions = ["2025-11-25", "2026-07-28"];

function conformance(...words) {
  return new Promise((resolve) =>
    execFile(process.execPath, [fileURLToPath(new URL("dist/index.js", suite)), ...words], { maxBuffer: 1 << 26 },
      (error, stdout, stderr) => resolve({ failed: error !== null, stdout, stderr })));
}

const listItems = (text) => [...text.matchAll(/^ +- (\S+)/gm)].map((match) => match[1]);

function required(revision) {
  const text = readFileSync(new URL(`requirements/${revision}.yaml`, suite), "utf8");
  return listItems(text.split(/^client:$/m)[1].split(/^\w+:/m)[0]);
}

/// Why a scenario failed, or nothing.
async function fault({ scenario, revision }) {
  const { failed, stdout, stderr } = await conformance("client", "--verbose", "--command", client, "--scenario", scenario,
    ...(revision ? ["--spec-version", revision] : []));
  const checks = JSON.parse(stdout.match(/^\[$[^]*^\]$/m)?.[0] ?? "[]");
  if (failed || checks.some(({ status }) => status === "FAILURE" || status === "WARNING")) return stderr;
  if (!checks.some(({ status }) => status === "SUCCESS")) return "no check ran";
}

const all = listItems((await conformance("list", "--client")).stdout);
const runs = revisions.flatMap((revision) => required(revision).map((scenario) => ({ scenario, revision })));
for (const scenario of all)
  if (!runs.some((run) => run.scenario === scenario)) runs.push({ scenario });

const queue = runs.filter(({ scenario }) => chosen.length === 0 || chosen.includes(scenario));
if (queue.length === 0) throw new Error("there is no such scenario");
let failures = 0;
await Promise.all(Array.from({ length: availableParallelism() }, async () => {
  for (let run; (run = queue.shift()); ) {
    const why = await fault(run);
    run.passed = why === undefined;
    if (!run.passed) failures += 1;
    console.log(`${run.passed ? "pass" : "FAIL"}  ${run.scenario} ${run.revision ?? ""}${why ? `\n${why}` : ""}`);
  }
}));

if (chosen.length === 0) {
  for (const revision of revisions) {
    const own = runs.filter((run) => run.revision === revision);
    console.log(`Required for ${revision}: ${own.filter((run) => run.passed).length} of ${own.length}`);
  }
  const passed = all.filter((name) => runs.every((run) => run.scenario !== name || run.passed));
  console.log(`All scenarios: ${passed.length} of ${all.length}`);
}
process.exitCode = failures === 0 ? 0 : 1;
