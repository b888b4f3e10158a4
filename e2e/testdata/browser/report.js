// Tells the top page how a match is going, since a test cannot look into a frame of another origin.

function forbidden(use) {
  try {
    use();
    return false;
  } catch {
    return true;
  }
}

const sandboxed = [() => localStorage, () => sessionStorage, () => document.cookie].every(forbidden);

setInterval(() => {
  const { match, faults } = probe;
  top.postMessage({
    faults, sandboxed, text: document.body?.innerText ?? "",
    playing: match?.confirmed().state.phase === 1, stats: match?.stats(), pos: match && probe.confirmed(match.seat),
  }, "*");
}, 50);
