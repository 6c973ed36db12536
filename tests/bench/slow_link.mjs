// Stands in front of a loopback port as a distant network would, until its input ends. Prints its own port.
//
//   node slow_link.mjs PORT ROUND_TRIP_MS
import { connect, createServer } from "node:net";
import { setTimeout as pause } from "node:timers/promises";

const [port, roundTrip] = process.argv.slice(2).map(Number);

function forward(from, to) {
  const later = (action) => setTimeout(action, roundTrip / 2);
  from.on("data", (bytes) => later(() => to.write(bytes)));
  from.on("end", () => later(() => to.end()));
  from.on("error", () => to.destroy());
}

const link = createServer({ noDelay: true, allowHalfOpen: true }, async (near) => {
  near.on("error", () => near.destroy());
  await pause(roundTrip); // TCP's own handshake.
  const far = connect({ port, host: "127.0.0.1", noDelay: true, allowHalfOpen: true });
  forward(near, far);
  forward(far, near);
});
link.listen(0, "127.0.0.1", () => console.log(link.address().port));
process.stdin.on("end", () => process.exit()).resume();
