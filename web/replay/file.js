// Reads a replay's file, as internal/files/replay/replay.go writes it.

import { TickyardError } from "../sdk/error.js";

/** @import { Occupant } from "../sdk/tickyard.js" */

const MAGIC = "TYREPLAY";
const FORMAT = 1;
const PREAMBLE = 28;
const MAX_FILE = 16 << 20;
const MAX_HEADER = 2 << 20;
const MAX_TEXT = 256; // characters of a header's field that are used
const AGAIN = "Copy or download it again.";

/** @typedef {Occupant & {tick: number}} Seating Who has a seat from a tick on. With neither a player nor a bot, it is empty. */
/** @typedef {{seat: number, team: number, name: string, rank: number, left: boolean}} Standing */

/**
 * @typedef {Record<"game" | "build" | "bundle" | "room" | "queue" | "resumed" | "closed", string>
 *   & {startedAt: Date, capped: boolean, seats: Seating[], standings: Standing[]}} Header
 */

const CRC_TABLE = Uint32Array.from({ length: 256 }, (_, byte) => {
  for (let bit = 0; bit < 8; bit++) byte = (byte >>> 1) ^ (byte & 1 ? 0xedb88320 : 0);
  return byte;
});

/** @param {Uint8Array} bytes */
export function checksum(bytes) {
  return ~bytes.reduce((crc, byte) => (crc >>> 8) ^ CRC_TABLE[(crc ^ byte) & 0xff], ~0) >>> 0;
}

/** @type {(how: string) => TickyardError} */
const corrupt = (how) => new TickyardError("corrupt", `This replay is corrupt: ${how}. ${AGAIN}`);

/**
 * Checks that a file is whole, and returns its header and the part that only its game can read.
 * @param {Blob} file
 * @returns {Promise<{header: Header, tape: Uint8Array}>}
 */
export async function readReplay(file) {
  const bytes = new Uint8Array(await file.slice(0, MAX_FILE).arrayBuffer());
  /** @param {number} at */
  const word = (at) => new DataView(bytes.buffer).getUint32(at, true);
  if (file.size === 0) throw new TickyardError("cut", `This file is empty. ${AGAIN}`);
  if (!MAGIC.startsWith(String.fromCharCode(...bytes.subarray(0, MAGIC.length)))) {
    throw new TickyardError("no_replay", "This file is not a Tickyard replay. Choose one whose name ends in .replay.");
  }
  if (file.size < PREAMBLE) throw new TickyardError("cut", `This replay is cut short, after ${file.size} bytes. ${AGAIN}`);
  if (word(24) !== checksum(bytes.subarray(0, 24))) throw corrupt("its first bytes do not match their checksum");
  if (word(8) !== FORMAT) {
    throw new TickyardError("later_format", `This replay has format ${word(8)}, and this server reads format ${FORMAT}. Open it on a later release.`);
  }
  const tapeAt = PREAMBLE + word(12);
  const length = tapeAt + word(16);
  if (length > MAX_FILE || word(12) > MAX_HEADER) throw corrupt("it claims to be larger than a replay can be");
  if (file.size < length) throw new TickyardError("cut", `This replay is cut short, after ${file.size} of its ${length} bytes. ${AGAIN}`);
  if (file.size > length) throw corrupt("there is more after its end");
  if (word(20) !== checksum(bytes.subarray(PREAMBLE))) throw corrupt("it does not match its checksum");
  return { header: readHeader(bytes.subarray(PREAMBLE, tapeAt)), tape: bytes.slice(tapeAt) };
}

/** @type {(value: unknown) => string} */
const text = (value) => (typeof value === "string" ? value.slice(0, MAX_TEXT) : "");
/** @type {(value: any) => number} */
const whole = (value) => (Number.isSafeInteger(value) && value > 0 ? value : 0);

/**
 * Anybody can make a file with good checksums, so no field is trusted to have its type.
 * @param {Uint8Array} bytes
 * @returns {Header}
 */
function readHeader(bytes) {
  try {
    const sent = JSON.parse(new TextDecoder().decode(bytes));
    return {
      game: text(sent.game), build: text(sent.build), bundle: text(sent.bundle), room: text(sent.room), queue: text(sent.queue),
      resumed: text(sent.resumed), closed: text(sent.closed), capped: sent.capped === true, startedAt: new Date(text(sent.started_at)),
      seats: sent.seats.map((/** @type {any} */ { tick, seat, team, player, name, bot }) =>
        ({ tick: whole(tick), seat: whole(seat), team: whole(team), player: text(player) || undefined, name: text(name), bot: bot === true })),
      standings: (sent.standings ?? []).map((/** @type {any} */ { seat, team, name, rank, left }) =>
        ({ seat: whole(seat), team: whole(team), name: text(name), rank: whole(rank), left: left === true })),
    };
  } catch {
    throw corrupt("its header cannot be read");
  }
}
