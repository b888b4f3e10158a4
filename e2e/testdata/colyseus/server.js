// Rooms of 8 with no collisions and no TLS, which both favour Colyseus.

import { Room, Server } from "@colyseus/core";
import { schema, t } from "@colyseus/schema";
import { WebSocketTransport } from "@colyseus/ws-transport";

const Body = schema({ x: t.float32(), y: t.float32(), vx: t.float32(), vy: t.float32(), acknowledged: t.uint16() }, "Body");
const State = schema({ tick: t.uint32(), bodies: t.map(Body) }, "State");

class Pitch extends Room {
  maxClients = 8;
  patchRate = 33;
  state = new State();
  inputs = new Map();

  onCreate() {
    this.state.tick = 0;
    this.onMessage(0, (client, input) => this.inputs.set(client.sessionId, input));
    this.setSimulationInterval(() => this.step(), 1000 / 60);
  }

  onJoin(client) {
    this.state.bodies.set(client.sessionId, Object.assign(new Body(), { x: 0, y: 0, vx: 0, vy: 0, acknowledged: 0 }));
  }

  step() {
    this.state.tick++;
    this.state.bodies.forEach((body, id) => {
      const [number, x, y] = this.inputs.get(id) ?? [0, 0, 0];
      body.acknowledged = number;
      body.x += body.vx = 0.95 * body.vx + 0.01 * x;
      body.y += body.vy = 0.95 * body.vy + 0.01 * y;
    });
  }
}

const server = new Server({ transport: new WebSocketTransport(), greet: false });
server.define("pitch", Pitch);
await server.listen(Number(process.argv[2]), "127.0.0.1");
console.log("ready");
