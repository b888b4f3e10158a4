// Plays in a browser that the test cannot drive, and posts what it sees to /report.

async function report() {
  const { match, faults } = probe;
  const seen = { status: globalThis.tickyard?.status, faults };
  if (match?.stats().link === "webrtc") {
    dispatchEvent(new KeyboardEvent("keydown", { code: "ArrowDown" }));
    Object.assign(seen, {
      traffic: await probe.traffic(),
      position: probe.confirmed(match.seat),
      painted: await probe.painted(match.seat),
      desyncs: match.stats().desyncs,
    });
  }
  await fetch("/report", { method: "POST", body: JSON.stringify(seen) });
}

setTimeout(function again() {
  report().finally(() => setTimeout(again, 250));
});
