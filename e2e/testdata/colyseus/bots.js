// Plays server.js until it is interrupted, and prints what each bot sent and got a second.
// Like the relay's bots, it delays and loses its own inputs, above TCP.

import { Client } from "@colyseus/sdk";

const [port, players, rtt, loss] = process.argv.slice(2).map(Number);
const rooms = [];
let [inputs, snapshots, ticks] = [0, 0, 0];
for (let i = 0; i < players; i++) {
  const room = await new Client(`http://127.0.0.1:${port}`).joinOrCreate("pitch");
  room.onStateChange(() => snapshots++);
  rooms.push(room);
}

const began = performance.now();
snapshots = 0;
const stick = (i) => ((i * 7 + (ticks >> 4) * 5) % 3) - 1;
setInterval(() => {
  for (; ticks < (performance.now() - began) * 0.06; ticks++) {
    const due = rooms.map((room, i) => [room, [ticks & 0xffff, stick(i), stick(i + 1)]]);
    const send = () => due.forEach(([room, input]) => Math.random() >= loss && room.send(0, input));
    inputs += due.length;
    if (rtt > 0) setTimeout(send, rtt);
    else send();
  }
}, 4);

process.on("SIGINT", () => {
  const seconds = ((performance.now() - began) / 1000) * players;
  console.log(JSON.stringify({ inputs_per_s: inputs / seconds, snapshots_per_s: snapshots / seconds }));
  process.exit(0);
});
console.error("ready");
