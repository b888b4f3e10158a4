// The skins, in the order of the player data's Skin.

/** @type {{label: string, color: string, dark: string, pattern: "plain" | "spots" | "stripes"}[]} */
export const SKINS = [
  { label: "Lime", color: "#a3e635", dark: "#65a30d", pattern: "plain" },
  { label: "Ladybird", color: "#fb7185", dark: "#9f1239", pattern: "spots" },
  { label: "Bee", color: "#fcd34d", dark: "#b45309", pattern: "stripes" },
  { label: "Sky", color: "#38bdf8", dark: "#0369a1", pattern: "plain" },
  { label: "Plum", color: "#c084fc", dark: "#7e22ce", pattern: "spots" },
  { label: "Mint", color: "#5eead4", dark: "#0f766e", pattern: "stripes" },
];

/**
 * Draws a blob of radius 1 at the origin.
 * @param {CanvasRenderingContext2D} pen
 * @param {typeof SKINS[number]} skin
 * @param {{x: number, y: number}} gaze At most 1 long.
 */
export function drawBlob(pen, { color, dark, pattern }, gaze) {
  disc(pen, 0, 0, 1, dark);
  disc(pen, 0, 0, 0.9, color);
  if (pattern === "spots") for (const [x, y] of [[-0.55, 0.35], [0.05, 0.6], [0.58, 0.3]]) disc(pen, x, y, 0.16, dark);
  if (pattern === "stripes") {
    pen.fillStyle = dark;
    pen.fillRect(-0.88, 0.2, 1.76, 0.16);
    pen.fillRect(-0.7, 0.52, 1.4, 0.16);
  }
  for (const x of [-0.32, 0.32]) {
    disc(pen, x + gaze.x * 0.15, gaze.y * 0.15 - 0.22, 0.26, "#fff");
    disc(pen, x + gaze.x * 0.26, gaze.y * 0.26 - 0.22, 0.13, "#0b1020");
  }
}

/** @type {(pen: CanvasRenderingContext2D, x: number, y: number, radius: number, color: string) => void} */
export function disc(pen, x, y, radius, color) {
  pen.fillStyle = color;
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fill();
}
