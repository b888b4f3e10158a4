// The leaders, the player's weight and the choice of an upgrade.

/** @import { Match } from "../../../web/sdk/tickyard.js" */
/** @import { Morsel } from "../game.js" */

/** In the order of a blob's ranks. */
export const UPGRADES = ["Swift", "Magnet", "Spring"];
const TOP_RANK = 4;
const LEADERS = 5;

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {HTMLElement} parent
 * @param {Tag} tag
 */
function add(parent, tag, className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { className }));
}

/** @type {(element: HTMLElement, text: string) => void} */
function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * Returns a function that brings it up to date.
 * @param {HTMLElement} element
 * @param {Match<Morsel>} match
 */
export function showHud(element, match) {
  Object.assign(add(element, "link"), { rel: "stylesheet", href: new URL("hud.css", import.meta.url) });
  const root = add(element, "div", "morsel");
  const [status, board, picks] = [add(root, "p", "status"), add(root, "ol"), add(root, "div", "picks")];
  const rows = Array.from({ length: LEADERS }, () => add(board, "li")).map((row) => ({ row, name: add(row, "bdi"), weight: add(row, "b") }));
  const buttons = UPGRADES.map((_, kind) => {
    const button = add(picks, "button");
    // A second finger makes no click, while the first steers. A click with no detail is the keyboard's.
    button.addEventListener("pointerdown", () => match.command("upgrade", { kind }));
    button.addEventListener("click", ({ detail }) => detail === 0 && match.command("upgrade", { kind }));
    return button;
  });

  return (/** @type {string} */ device) => {
    const { blobs } = match.confirmed().state; // figures should not flicker
    const own = blobs[match.seat];
    const ranked = [...match.roster].sort((a, b) => blobs[b.seat].weight - blobs[a.seat].weight);
    const place = ranked.findIndex(({ seat }) => seat === match.seat) + 1;
    write(status, own.dead > 0 ? "Swallowed!" : `${own.weight} · #${place} of ${ranked.length}`);
    rows.forEach(({ row, name, weight }, i) => {
      row.classList.toggle("own", i + 1 === place);
      write(name, ranked[i]?.name ?? "");
      write(weight, ranked[i] ? `${blobs[ranked[i].seat].weight}` : "");
    });
    picks.hidden = own.picks === 0 || match.watching;
    buttons.forEach((button, kind) => {
      button.disabled = own.ranks[kind] === TOP_RANK;
      write(button, `${device === "keyboard" ? `${kind + 1}  ` : ""}${UPGRADES[kind]} ${"●".repeat(own.ranks[kind]).padEnd(TOP_RANK, "○")}`);
    });
  };
}
