// Only bots play these games, so there is nothing to draw.
export function start() {}
