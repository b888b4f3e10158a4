// Signs the operator in, and hands the page to Live.

import { Problem, holder, signIn, signOut, storedToken } from "./api.js";
import { dismiss } from "./dialog.js";
import { byId } from "./dom.js";
import { sentence } from "./format.js";
import { Live } from "./live.js";
import { switchTo } from "./regions.js";
import { news, takeToken } from "./route.js";

const field = /** @type {HTMLInputElement} */ (byId("token"));
const switcher = /** @type {HTMLSelectElement} */ (byId("region"));
const live = new Live(() => leave("Admin no longer accepts your token."));

/** @param {string} token */
async function enter(token) {
  try {
    await signIn(token.trim());
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    if (error.status === 401) return leave("Admin does not accept that token.");
    leave(`${sentence(error.message)} Try again.`);
    field.value = token;
    return;
  }
  field.value = "";
  byId("holder").textContent = holder?.role === "operator" ? holder.name : `Read only: ${holder?.name}`;
  byId("sign-in").hidden = true;
  byId("console").hidden = false;
  await live.open();
}

/** @param {string} why */
function leave(why) {
  live.stop();
  signOut();
  dismiss();
  byId("console").hidden = true;
  byId("sign-in").hidden = false;
  byId("refusal").textContent = why;
  field.focus();
  field.select();
}

byId("sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  enter(field.value);
});
byId("sign-out").addEventListener("click", () => leave(""));
switcher.addEventListener("input", () => switchTo(switcher.value));
addEventListener("hashchange", () => {
  const token = takeToken();
  if (token) enter(token);
  else if (holder) live.open();
});
news.addEventListener("filter", () => holder && live.revisit());
news.addEventListener("refresh", () => holder && live.refresh());
// A hidden tab stops asking.
document.addEventListener("visibilitychange", () => holder && !document.hidden && live.refresh());

const known = takeToken() || storedToken();
if (known) enter(known);
else leave("");
