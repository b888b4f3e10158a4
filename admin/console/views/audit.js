// Who changed what.

import { h, isolated } from "../dom.js";
import { moment } from "../format.js";
import { paged, withRegion } from "../lists.js";
import { badge, heading, quiet } from "../parts.js";

/** @import { Column } from "../parts.js" */
/** @import { AuditEntry, View } from "../types.js" */

/** @param {AuditEntry} entry */
function outcome({ status }) {
  return status === 0 ? badge("unfinished", "warn") : status < 400 ? badge("done", "good") : badge(`failed: ${status}`, "bad");
}

/** @type {Column<AuditEntry>[]} */
const COLUMNS = [
  ["When", (e) => moment(e.at)],
  ["By", (e) => [isolated(e.by), " ", quiet(e.address)]],
  ["Action", (e) => e.action],
  ["Target", (e) => e.target && h("code", {}, isolated(e.target))],
  ["Outcome", outcome],
  ["Request", (e) => e.body && h("code", { class: "quiet" }, isolated(e.body)), "wide"],
];

/** @type {View} */
export async function audit({ query }) {
  return [heading("Audit log"), await paged("audit", Object.fromEntries(query), (e) => e.number, withRegion(COLUMNS, "all"), "Nobody has changed anything.")];
}
