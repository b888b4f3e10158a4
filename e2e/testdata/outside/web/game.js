export function start({ match, element }) {
  match.on("input", () => (element.textContent = JSON.stringify(match.frame().state)));
}
