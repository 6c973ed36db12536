// Makes a server listen on a free loopback port, whatever it asks for, print its URL, and exit when its stdin ends.
//
//   node --import ./on_loopback.mjs SERVER
import { Server } from "node:net";

const listen = Server.prototype.listen;
Server.prototype.listen = function () {
  return listen.call(this, 0, "127.0.0.1", () => process.stdout.write(`http://127.0.0.1:${this.address().port}/mcp\n`));
};
console.log = () => {};
process.stdin.on("end", () => process.exit()).resume();
