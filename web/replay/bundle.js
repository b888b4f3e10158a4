import { TickyardError } from "../sdk/error.js";
import { fetchQueues, locate } from "../sdk/lookup.js";
import { request } from "../sdk/request.js";

/** @import { Header } from "./file.js" */

/**
 * Returns the URL of a bundle of a replay's build: the one that the cluster plays now, or else the one that the
 * match was played with. A file can name only a hash, so it cannot have a script loaded from anywhere else.
 * @param {URL} gateway
 * @param {Header} header
 */
export async function findBundle(gateway, { game, build, bundle }) {
  const { queues } = await fetchQueues(gateway);
  const candidates = new Set(queues.flatMap((queue) => (queue.game === game && queue.bundle ? [queue.bundle] : [])));
  if (/^[0-9a-f]+$/.test(bundle)) candidates.add(locate(gateway, `bundles/${bundle}/`));

  let running = "";
  for (const candidate of candidates) {
    const manifest = await request(new URL("bundle.json", candidate)).catch((error) => {
      if (error.code === "unavailable") throw error; // any other refusal says that no pod has it
    });
    if (manifest?.game !== game) continue;
    if (manifest.build === build) return candidate;
    running ||= manifest.build;
  }
  const here = running ? `runs build ${running}` : "does not run that game";
  throw new TickyardError(
    "wrong_build",
    `This replay needs build ${build} of ${game}, and this server ${here}. Run the program that recorded it with "dev", and open it there.`,
  );
}
