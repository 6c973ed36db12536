// Preloaded, it keeps a server from starting until both eras' openings have come, as behind a slow `docker run -i`.
// It does so once: the file that STARTED names tells it of an earlier start.
import { existsSync, writeFileSync } from "node:fs";

if (!existsSync(process.env.STARTED)) {
  writeFileSync(process.env.STARTED, "");
  let early = "";
  for await (const bytes of process.stdin.iterator({ destroyOnReturn: false })) {
    early += bytes;
    if (early.includes('"initialize"') && early.endsWith("\n")) break;
  }
  process.stdin.unshift(early);
}
