// What the benchmark runs. `target` is the multiple of `targetsCommit`'s rate to reach. `floor`, `curl` and `peer` say
// whether the floor, a bare libcurl loop and the TypeScript client can do the workload. `scales` marks those whose size can be made ten times as large.
const MiB = 1 << 20;
const all = { floor: true, peer: true };
const call = (tool, size, more) => ({ shape: "call", tool, size, ...all, scales: size > 0, ...more });

export const targetsCommit = "6c9f8c4";
export const targets = {
  "stdio, one call at a time": call("echo", 0, { target: 1.2 }),
  "stdio, 64 in flight": call("echo", 0, { shape: "window", target: 1.6 }),
  "stdio, 1 MiB of text": call("text", MiB, { target: 1 }),
  "stdio, 15 MiB of text": call("text", 15 * MiB, { target: 1, scales: false }),
  "stdio, 11,000 structured rows": call("rows", 11_000, { target: 1.3 }),
  "stdio, list of 900 tools": call("-", 900, { shape: "list", setting: "TOOLS", target: 1 }),
  "spawn, negotiate, call, close": call("echo", 0, { shape: "connect", target: 1.08 }),
  "HTTP, one call at a time": call("echo", 0, { via: "http", target: 1.1, curl: true }),
  "HTTP, 64 in flight": call("echo", 0, { via: "http", shape: "window", target: 1.4, curl: true }),
  "HTTP, 1 MiB of text": call("text", MiB, { via: "http", target: 1.15 }),
  "HTTP with SSE, one call at a time": call("echo", 0, { via: "sse", target: 1.1, curl: true }),
};

export const others = {
  "1 KiB of non-ASCII text": call("unicode", 1024, { scales: false }),
  "1 MiB of non-ASCII text": call("unicode", MiB),
  "1 MiB of heavily escaped text": call("escapes", MiB),
  "1 MiB base64 image, decoded": call("image", MiB),
  "100,000 doubles": call("numbers", 100_000),
  "100 values nested 400 deep": call("nested", 100),
  "1 MiB of arguments": call("echo", MiB, { shape: "upload" }),
  "10,000 rows, validated": call("rows", 10_000, { shape: "validate" }),
  "10,000 rows, as structs": call("rows", 10_000, { shape: "typed", peer: false }),
  "30,000 items in pages of 100": call("-", 30_000, { shape: "pages", setting: "RESOURCES", floor: false }),
  "then, one chain": { shape: "then", tool: "echo", size: 1 },
  "then, 64 chains": { shape: "then", tool: "echo", size: 64 },
  "co_await, one chain": { shape: "await", tool: "echo", size: 1 },
  "co_await, 64 chains": { shape: "await", tool: "echo", size: 64 },
  "8 threads on one client": { shape: "threads", tool: "echo", size: 8 },
  "50,000 calls in flight": { shape: "burst", tool: "echo", size: 50_000, scales: false },
  "progress reports, 10,000 a call": { shape: "flood", tool: "progress", size: 10_000, scales: true },
  "log messages, 10,000 a call": { shape: "flood", tool: "log", size: 10_000, scales: true },
  "a call through a hub of 10,000 tools": { shape: "hub", tool: "echo", size: 1000, setting: "TOOLS", scales: true },
  "diff of 1,000 changed tools": { shape: "diff", tool: "-", size: 1000, setting: "TOOLS", scales: true },
  "building and writing 10,000 rows": { shape: "build", tool: "-", size: 10_000, scales: true },
  "parsing 10,000 keys and finding each": { shape: "lookup", tool: "-", size: 10_000, scales: true },
  "HTTP with SSE, 1 MiB of text": call("text", MiB, { via: "sse" }),
  "HTTPS through nginx, one call at a time": call("echo", 0, { via: "https", floor: false }),
  "HTTPS through nginx, 64 in flight": call("echo", 0, { via: "https", shape: "window", floor: false }),
  "HTTPS through nginx, 1 MiB of text": call("text", MiB, { via: "https", floor: false, scales: false }),
};

// These run on two cores.
export const latencies = {
  "stdio, server on another core": call("echo", 0, { via: "far", peer: false }),
  "a small call beside 1 MiB results": { shape: "beside", tool: "text", size: MiB, cores: "both" },
  "a small call beside 16 MiB results": { shape: "beside", tool: "text", size: 16 * MiB, cores: "both" },
  "a small call beside 300,000 rows": { shape: "beside", tool: "rows", size: 300_000, cores: "both" },
  "a callback beside 5,000 of 0.8 ms": { shape: "rival", tool: "echo", size: 5000, cores: "both" },
};
