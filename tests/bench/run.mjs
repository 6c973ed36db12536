// Runs the benchmark and prints its tables.
//
//   node run.mjs BIN_FOLDER [--quick] [--no-peer] [--against NAME=CLIENT] [SECTION...] [--only TEXT]
//
// The sections are targets, costs, others, cold, neighbours, latency, scaling, features and idle. Each figure is the median of
// three interleaved runs of a second, with client and server on one core. --quick makes that one run of 0.3 s.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { cpus } from "node:os";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { startServer } from "./servers.mjs";
import { latencies, others, targets, targetsCommit } from "./workloads.mjs";

const options = { quick: { type: "boolean" }, "no-peer": { type: "boolean" }, against: { type: "string" }, only: { type: "string", default: "" } };
const { values: flags, positionals: [bin, ...chosen] } = parseArgs({ options, allowPositionals: true });
const [runs, seconds] = flags.quick ? [1, 0.3] : [3, 1];
const cores = [String(cpus().length - 1), "0"];
const source = (path) => fileURLToPath(new URL(path, import.meta.url));
const program = (name) => resolve(bin, name);
const server = program("bench-server");
const clients = { parley: [program("bench-client")], floor: [program("bench-floor")], curl: [program("bench-curl")], peer: ["node", "--no-warnings", source("../peers/bench_client.mjs")] };
// The same client on another commit's library.
const [baseName, baseClient] = flags.against?.split(/=(.*)/) ?? [];
if (baseClient) clients.base = [baseClient];

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const figure = (value) => (value === undefined ? "" : Number(value.toPrecision(3)).toLocaleString("en-US", { maximumFractionDigits: 3 }));
const verdict = (met) => (met ? "met" : "MISSED");
const row = (...cells) => console.log(`| ${cells.map((cell, at) => (at ? String(cell).padStart(10) : cell.padEnd(42))).join(" | ")} |`);
const selected = (workloads) => Object.entries(workloads).filter(([name]) => name.includes(flags.only));

function table(title, ...headings) {
  console.log(`\n### ${title}\n`);
  row(...headings);
  row("-".repeat(42), ...headings.slice(1).map(() => "---------:"));
}

function run(command, env = process.env, onCores = cores[0]) {
  const output = execFileSync("taskset", ["-c", onCores, ...command], { env, encoding: "utf8", timeout: 300_000 });
  return Object.fromEntries([...output.matchAll(/(\w+)=(\S+)/g)].map(([, name, value]) => [name, Number(value)]));
}

/** The median of each figure, for each client that can do the workload. */
async function measure(workload, { modern = false, who = Object.keys(clients) } = {}) {
  const { shape, tool, size, setting } = workload;
  const env = { PATH: process.env.PATH, ...(modern && { MODERN: "1" }), ...(setting && { [setting]: String(size) }) };
  const names = who.filter((name) => name === "parley" || name === "base" || (workload[name] && !(name === "peer" && flags["no-peer"])));
  const samples = Object.fromEntries(names.map((name) => [name, []]));
  const started = await startServer(server, workload, env, cores);
  try {
    for (let round = 0; round < runs; round++)
      for (const name of names)
        samples[name].push(run([...clients[name], started.target, shape, tool, size, seconds], { ...env, ...started.env },
          workload.cores ? cores.join() : cores[0]));
  } finally {
    await started.stop();
  }
  const medians = (all) => Object.fromEntries(Object.keys(all[0]).map((key) => [key, median(all.map((one) => one[key]))]));
  return Object.fromEntries(names.map((name) => [name, medians(samples[name])]));
}

function milliseconds(command, times) {
  return median(Array.from({ length: times }, () => {
    const start = performance.now();
    run(command);
    return performance.now() - start;
  }));
}

const rates = ({ parley, floor, peer, base }) =>
  [parley.rate, floor?.rate, peer?.rate, peer && parley.rate / peer.rate, ...(base ? [base.rate, parley.rate / base.rate] : [])].map(figure);
const rateHeadings = ["Workload, ops/s", "Parley", "Floor", "TypeScript", "× TS", ...(baseName ? [baseName, `× ${baseName}`] : [])];

const sections = {
  async targets() {
    const judged = baseName !== undefined && baseName.startsWith(targetsCommit);
    for (const modern of [false, true]) {
      table(`Targets, revision ${modern ? "2026-07-28" : "2025-11-25"}`, ...rateHeadings, "× libcurl", ...(judged ? ["Target", ""] : []));
      for (const [name, workload] of selected(targets)) {
        const result = await measure(workload, { modern });
        // A small HTTP call also meets its target within a tenth of a bare libcurl loop.
        const ofCurl = result.curl && result.parley.rate / result.curl.rate;
        const met = judged && (result.parley.rate / result.base.rate >= workload.target || ofCurl >= 0.9);
        row(name, ...rates(result), figure(ofCurl), ...(judged ? [workload.target, verdict(met)] : []));
      }
    }
  },

  async costs() {
    table("Costs", "Cost", "Parley", "Target", "");
    const cost = (name, value, target) => row(name, figure(value), target, verdict(value <= target));
    const large = await measure({ ...targets["stdio, 15 MiB of text"], size: 16 << 20 }, { who: ["parley"] });
    cost("Peak MiB, reading 16 MiB results", large.parley.peak_kib / 1024, 44);
    row("Peak MiB, small calls on parley::core", figure(run([program("bench-minimal"), server]).peak_kib / 1024), "", "");
    const compile = ["c++", "-std=c++20", "-O2", "-I", source("../../include"), "-c", source("minimal_client.cpp"), "-o", "/dev/null"];
    cost("Seconds to compile a one-file client", milliseconds(compile, runs) / 1000, 1.5);
    const command = [program("parley"), "call", "echo", "message=hello", "--", server];
    cost("Milliseconds that the command adds", milliseconds(command, 21) - milliseconds([server], 21), 20);
  },

  async others() {
    table("Other workloads, revision 2025-11-25", ...rateHeadings);
    for (const [name, workload] of selected(others)) row(name, ...rates(await measure(workload)));
  },

  async cold() {
    const roundTrip = 50;
    const names = baseName ? ["parley", "base"] : ["parley"];
    table(`Connect, call and close over a ${roundTrip} ms link`, "Round trips", "Parley", ...(baseName ? [baseName] : []));
    for (const modern of [false, true])
      for (const [via, token] of [["http", false], ["https", false], ["https", true]]) {
        const result = await measure({ shape: "connect", tool: "echo", size: 0, via, token, roundTrip }, { modern });
        const trips = (who) => (result[who].p50_us / 1000 / roundTrip).toFixed(1);
        row(`${via.toUpperCase()}, ${modern ? "2026-07-28" : "2025-11-25"}${token ? ", a stored token" : ""}`, ...names.map(trips));
      }
  },

  async neighbours() {
    const names = baseName ? ["parley", "base"] : ["parley"];
    table("Two connections against one, on two cores", "Workload", "Parley ×", ...(baseName ? [`${baseName} ×`] : []));
    for (const [name, shape] of [["9,000 rows, a thread each", "apart"], ["9,000 rows, a chain of then each", "apart_then"]]) {
      const [one, two] = [await measure({ shape: `${shape}_1`, tool: "rows", size: 9000, cores: "both" }), await measure({ shape: `${shape}_2`, tool: "rows", size: 9000, cores: "both" })];
      row(name, ...names.map((who) => figure(two[who].rate / one[who].rate)));
    }
  },

  async latency() {
    table("Latency on two cores", "Workload, µs", "p50", "p99", "Floor p50", "Floor p99", ...(baseName ? [`${baseName} p99`] : []));
    for (const [name, workload] of selected(latencies)) {
      const { parley, floor, base } = await measure(workload);
      row(name, ...[parley.p50_us, parley.p99_us, floor?.p50_us, floor?.p99_us, ...(base ? [base.p99_us] : [])].map(figure));
    }
  },

  async scaling() {
    table("At ten times the size", "Workload", "Time ×", "Memory ×");
    for (const [name, workload] of selected({ ...targets, ...others }).filter(([, { scales }]) => scales)) {
      const { parley: small } = await measure(workload, { who: ["parley"] });
      const { parley: large } = await measure({ ...workload, size: workload.size * 10 }, { who: ["parley"] });
      row(name, figure(large.p50_us / small.p50_us), figure(large.peak_kib / small.peak_kib));
    }
  },

  async features() {
    const contracts = ["github", "kubernetes"].map((name) => `${process.env.PARLEY_TEST_DATA}/contracts/${name}.json`);
    console.log("\n### The toolkit\n");
    if (!contracts.every(existsSync)) return console.log("Skipped: PARLEY_TEST_DATA has no contracts.");
    execFileSync(program("bench-features"), contracts, { stdio: "inherit" });
  },

  async idle() {
    table("1,000 idle connections", "Cost", "stdio", "HTTP");
    const results = [];
    for (const via of [undefined, "http"]) results.push((await measure({ shape: "idle", tool: "-", size: 1000, via })).parley);
    const names = { kib_each: "KiB of heap each", extra_threads: "Extra threads", cpu_ms: "CPU milliseconds in a run", kept_kib: "KiB kept after a 16 MiB exchange" };
    for (const [key, name] of Object.entries(names)) row(name, ...results.map((result) => figure(result[key])));
  },
};

console.log(`${cpus()[0].model}, ${cpus().length} cores, Node ${process.versions.node}`);
for (const name of chosen.length ? chosen : Object.keys(sections)) await sections[name]();
