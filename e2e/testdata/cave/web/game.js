export async function start({ match, element, Controls, signal }) {
  const canvas = element.appendChild(document.createElement("canvas"));
  canvas.style.cssText = "position: absolute; width: 100%; height: 100%";
  const pen = canvas.getContext("2d");
  const controls = new Controls(element, {});
  signal.addEventListener("abort", () => controls.close());
  match.on("input", () => {
    const { x, y } = controls.read();
    match.setInput({ x: x * 7, y: y * 7 });
  });

  const level = await match.loadLevel("maps/sampler.tmx");
  canvas.style.background = level.background;

  function disc({ x, y }, radius, colour) {
    pen.fillStyle = colour;
    pen.beginPath();
    pen.arc(x, y, radius, 0, 2 * Math.PI);
    pen.fill();
  }

  requestAnimationFrame(function paint() {
    if (signal.aborted) return;
    requestAnimationFrame(paint);
    canvas.width = element.clientWidth;
    canvas.height = element.clientHeight;
    const scale = Math.min(canvas.width / level.bounds.width, canvas.height / level.bounds.height);
    pen.scale(scale, scale);
    pen.imageSmoothingEnabled = false;
    level.draw(pen);

    const { state } = match.frame();
    disc(state.coin, 0.3, "#ffd447");
    state.players.forEach(({ pos, radius }, seat) => disc(pos, radius, seat === match.seat ? "#fff" : "#ff6b6b"));
  });
}
