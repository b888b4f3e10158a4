import type { Frame } from "@tickyard/sdk";
import { Container, Graphics, type Size } from "pixi.js";
import type { Bumper, Pitch, State } from "./bumper.js";

const UNIT = 50; // PixiJS gives a curve its detail by its size, so the pitch is drawn large and then scaled
const TEAMS = [0x2fb4ff, 0xff5f66];
const OWN = 0xffd23f;
const GRASS = 0x1f7a4d;
const CHALK = { color: 0xbfe8d0, width: 4 };

/** The pitch, the players and the ball, with the centre spot as the origin. */
export class Scene extends Container {
  #players: Graphics[];
  #ball = disc();
  #seat: number;

  constructor(state: State, seat: number) {
    super();
    this.#seat = seat;
    this.#players = state.players.map(disc);
    this.addChild(markings(state.pitch), ...this.#players, this.#ball);
  }

  show({ state, seats }: Frame<Bumper>, screen: Size) {
    const { half, goalDepth } = state.pitch;
    this.position.set(screen.width / 2, screen.height / 2);
    this.scale = Math.min(screen.width / (half.x + goalDepth + 0.5), screen.height / (half.y + 1.5)) / 2 / UNIT;

    this.#players.forEach((player, seat) => {
      const { pos, radius } = state.players[seat];
      player.visible = seats[seat].taken;
      player.tint = seat === this.#seat ? OWN : TEAMS[seats[seat].team % 2];
      player.position.set(pos.x * UNIT, pos.y * UNIT);
      player.scale = radius;
      player.alpha = Math.min(player.alpha + 0.03, 1);
    });
    this.#ball.position.set(state.ball.pos.x * UNIT, state.ball.pos.y * UNIT);
    this.#ball.scale = state.ball.radius;
  }

  kicked(seat: number) {
    this.#players[seat].alpha = 0.4;
  }
}

function disc() {
  return new Graphics().circle(0, 0, UNIT).fill("white").stroke({ color: 0x10202b, width: 8 });
}

function markings({ half, corner, goalHalfWidth, goalDepth }: Pitch) {
  const [x, y, cut, mouth, depth] = [half.x, half.y, corner, goalHalfWidth, goalDepth].map((length) => length * UNIT);
  return new Graphics()
    .rect(-x - depth, -mouth, depth, 2 * mouth).fill({ color: TEAMS[0], alpha: 0.5 })
    .rect(x, -mouth, depth, 2 * mouth).fill({ color: TEAMS[1], alpha: 0.5 })
    .chamferRect(-x, -y, 2 * x, 2 * y, cut).fill(GRASS).stroke(CHALK)
    .circle(0, 0, 2 * UNIT).moveTo(0, -y).lineTo(0, y).stroke(CHALK);
}
