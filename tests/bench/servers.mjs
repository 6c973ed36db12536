// Starts what a workload talks to. Everything listens on loopback only, and ends with `stop`.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { fileURLToPath } from "node:url";

async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}

async function untilListening(port) {
  for (let tries = 0; tries < 500; tries++) {
    const socket = connect(port, "127.0.0.1");
    if (await once(socket, "connect").then(() => socket.destroy(), () => pause(10))) return;
  }
  throw new Error("nginx did not start");
}

// As a protected server does, it refuses a request without the token, and says who issues them.
const guard = `
  location /.well-known/oauth-protected-resource { default_type application/json;
    return 200 '{"resource":"https://$http_host/mcp","authorization_servers":["https://$http_host"]}'; }
  location /.well-known/oauth-authorization-server { default_type application/json;
    return 200 '{"issuer":"https://$http_host","authorization_endpoint":"https://$http_host/a","token_endpoint":"https://$http_host/t","code_challenge_methods_supported":["S256"]}'; }
  location @refuse { add_header WWW-Authenticate Bearer always; return 401; }
  error_page 418 = @refuse;`;
const tokenCheck = `if ($http_authorization != "Bearer stored-token") { return 418; }`;

function storeToken(folder, url) {
  const entry = { issuer: new URL(url).origin, resource: url, credentials: { accessToken: "stored-token", clientId: "c", server: url } };
  writeFileSync(join(folder, "tokens.json"), JSON.stringify({ version: 1, entries: [entry] }));
  return join(folder, "tokens.json");
}

async function behindNginx(url, folder, core, token) {
  const [port, certificate, key] = [await freePort(), join(folder, "cert.pem"), join(folder, "key.pem")];
  execFileSync("openssl", ["req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", key,
    "-out", certificate, "-subj", "/CN=bench", "-addext", "subjectAltName=IP:127.0.0.1"], { stdio: "ignore" });
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path ${folder};`).join(" ");
  writeFileSync(join(folder, "nginx.conf"), `daemon off; master_process off; pid nginx.pid; events {}
    http { access_log off; ${temporary} keepalive_requests 100000000;
      upstream mcp { server ${new URL(url).host}; keepalive 128; }
      server { listen 127.0.0.1:${port} ssl http2; ssl_certificate ${certificate}; ssl_certificate_key ${key};
        ${token ? guard : ""}
        location / { ${token ? tokenCheck : ""} proxy_pass http://mcp; proxy_http_version 1.1; proxy_set_header Connection "";
          proxy_max_temp_file_size 0; proxy_buffers 64 64k; } } }`);
  const env = { PATH: `${process.env.PATH}:/usr/sbin` };
  const nginx = spawn("taskset", ["-c", core, "nginx", "-p", folder, "-e", "stderr", "-c", "nginx.conf"], { env, stdio: "inherit" });
  await untilListening(port);
  return { nginx, target: `https://127.0.0.1:${port}/mcp`, env: { SSL_CERT_FILE: certificate, NODE_EXTRA_CA_CERTS: certificate } };
}

async function behindSlowLink(target, roundTrip) {
  const url = new URL(target);
  const script = fileURLToPath(new URL("slow_link.mjs", import.meta.url));
  const link = spawn(process.execPath, [script, url.port, roundTrip], { stdio: ["pipe", "pipe", "inherit"] });
  url.port = String(await once(link.stdout, "data")).trim();
  return { link, target: url.href };
}

export async function startServer(program, { via, token, roundTrip }, env, [core, otherCore]) {
  if (!via) return { target: program, stop() {} };
  const folder = mkdtempSync(join(tmpdir(), "parley-bench-"));
  const clean = () => rmSync(folder, { recursive: true });
  if (via === "far") {
    const target = join(folder, "server");
    writeFileSync(target, `#!/bin/sh\nexec taskset -c ${otherCore} "$BENCH_SERVER"\n`, { mode: 0o755 });
    return { target, env: { BENCH_SERVER: program }, stop: clean };
  }
  const flags = via === "sse" ? ["--http", "--sse"] : ["--http"];
  const server = spawn("taskset", ["-c", core, program, ...flags], { env, stdio: ["pipe", "pipe", "inherit"] });
  const url = String(await once(server.stdout, "data")).trim();
  const front = via === "https" ? await behindNginx(url, folder, core, token) : { target: url };
  const distant = roundTrip ? await behindSlowLink(front.target, roundTrip) : {};
  return {
    ...front,
    ...distant,
    env: { ...front.env, ...(token && { TOKEN_FILE: storeToken(folder, distant.target ?? front.target) }) },
    async stop() {
      distant.link?.stdin.end();
      server.stdin.end();
      if (front.nginx?.kill()) await once(front.nginx, "exit");
      clean();
    },
  };
}
