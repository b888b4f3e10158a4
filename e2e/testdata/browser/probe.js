// Runs before a page's own scripts, and watches what the SDK does with the browser.

globalThis.probe = {
  /** Uncaught errors and breaches of the content security policy. */
  faults: [],
  peers: [],
  channel: null,
  /** Game packets on the WebSocket, both ways. */
  relayed: 0,
  /** The most ticks of the room between one snapshot and the next. */
  longestGap: 0,
  /** The selector that the test is clicking, and whether that has landed on something else. */
  aim: null,
  missed: false,

  get match() {
    return globalThis.tickyard?.match;
  },

  /** Where a seat's player is drawn. */
  drawn: (seat) => probe.match.frame().state.players[seat].pos,

  /** Where the room has a seat's player. */
  confirmed: (seat) => probe.match.confirmed().state.players[seat].pos,

  /** Counts the packets on each link. The browser itself counts those on the channel. */
  async traffic() {
    const stats = [...(await probe.peers.at(-1).getStats()).values()].find(({ type }) => type === "data-channel");
    const { ordered, maxRetransmits } = probe.channel;
    return { ordered, maxRetransmits, sent: stats.messagesSent, received: stats.messagesReceived, relayed: probe.relayed };
  },

  /** Resolves to whether the canvas has a seat's colour where its player should be. */
  async painted(seat) {
    const { Camera } = await import(`${probe.match.bundle}camera.js`);
    await new Promise(requestAnimationFrame);
    const canvas = document.querySelector("canvas");
    const { state, seats } = probe.match.frame();
    const camera = new Camera(state.pitch, canvas.clientWidth, canvas.clientHeight, seats[probe.match.seat].team);
    const { x, y } = camera.project(state.players[seat].pos);
    const chin = y + 0.36 * camera.scale;
    const [red, green, blue] = canvas.getContext("2d").getImageData(x * camera.density, chin * camera.density, 1, 1).data;
    return seats[seat].team === 0 ? blue > 170 && blue > green + 40 : red > 170 && red > green + 80;
  },
};

addEventListener("error", ({ message }) => probe.faults.push(message));
addEventListener("unhandledrejection", ({ reason }) => probe.faults.push(String(reason)));
addEventListener("securitypolicyviolation", (event) => probe.faults.push(`${event.violatedDirective}: ${event.blockedURI}`));

// A page may move between the test finding an element and the mouse coming down on it.
for (const type of ["pointerdown", "mousedown", "click"]) {
  const guard = (event) => {
    if (!probe.aim || !event.isTrusted) return;
    probe.missed ||= !event.target.closest(probe.aim);
    if (!probe.missed && type === "click") probe.aim = null; // what follows from it is the page's own
    if (!probe.missed) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  addEventListener(type, guard, { capture: true });
}

{
  // Looking at every packet, not on a timer, keeps a stall of the page from passing for a gap.
  let lastTick;
  const measureGap = () => {
    const tick = probe.match?.confirmed().tick;
    if (tick > lastTick) probe.longestGap = Math.max(probe.longestGap, tick - lastTick);
    lastTick = tick;
  };

  // WebKitGTK has no WebRTC.
  globalThis.RTCPeerConnection &&= class extends RTCPeerConnection {
    createDataChannel(...args) {
      probe.peers.push(this);
      probe.channel = super.createDataChannel(...args);
      probe.channel.addEventListener("message", measureGap);
      return probe.channel;
    }
  };

  globalThis.WebSocket = class extends WebSocket {
    constructor(...args) {
      super(...args);
      this.addEventListener("message", ({ data }) => {
        if (typeof data !== "string") probe.relayed++;
        measureGap();
      });
    }

    send(data) {
      if (typeof data !== "string") probe.relayed++;
      super.send(data);
    }
  };
}
