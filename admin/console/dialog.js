// Asks before a change, sends it, and says how it went.

import { Problem, newKey, post } from "./api.js";
import { byId, h, isolated, patch } from "./dom.js";
import { sentence } from "./format.js";
import { refresh } from "./route.js";

/** @import { Child } from "./dom.js" */

/**
 * @typedef {object} Change
 * @property {string} route
 * @property {(answer: any) => Child} done What to say afterwards.
 * @property {(answer: any) => Promise<void>} [followUp] More to do first, for a change that asks nothing. It may throw a Problem.
 * @property {Question} [ask] Without it, the change is made at once.
 *
 * @typedef {object} Question
 * @property {Child} title
 * @property {string} effect
 * @property {boolean} [destructive]
 * @property {Child} [fields]
 * @property {(form: FormData) => object} [body] It may throw a Problem.
 */

/** How long good news is shown, in ms. Bad news stays. */
const TOAST = 8000;

const dialog = /** @type {HTMLDialogElement} */ (byId("dialog"));
let fading = 0;

/** Takes away whatever is being asked or said. */
export function dismiss() {
  dialog.close();
  byId("toast").replaceChildren();
}

/**
 * @param {"good" | "bad"} tone
 * @param {Child} message
 */
function toast(tone, message) {
  const clear = () => byId("toast").replaceChildren();
  byId("toast").replaceChildren(h("div", { class: tone }, h("p", {}, message), h("button", { onclick: clear }, "Dismiss")));
  clearTimeout(fading);
  if (tone === "good") fading = setTimeout(clear, TOAST);
}

/** @param {unknown} error */
function explain(error) {
  if (!(error instanceof Problem)) throw error;
  const doubt = error.status === 0 ? " The change may have been made. Trying again is safe." : "";
  return isolated(sentence(error.message) + doubt);
}

/**
 * @param {string} verb
 * @param {Change} change
 */
export async function perform(verb, change) {
  if (change.ask) return ask(verb, change, change.ask);
  try {
    const answer = await post(change.route, undefined, newKey());
    await change.followUp?.(answer);
    toast("good", change.done(answer));
  } catch (error) {
    toast("bad", explain(error));
  }
  refresh();
}

/**
 * @param {string} verb
 * @param {Change} change
 * @param {Question} question
 */
function ask(verb, { route, done }, { title, effect, destructive, fields, body }) {
  /** By body, so that pressing again after a lost answer repeats the request, and not the change. */
  const keys = new Map();
  const problem = h("p", { class: "problem", role: "alert" });
  const confirm = h("button", { class: destructive ? "danger" : "main" }, verb);
  const form = /** @type {HTMLFormElement} */ (h("form", { onsubmit: submit },
    h("h2", { id: "dialog-title" }, title), h("p", { class: "quiet" }, effect), fields, problem,
    h("div", { class: "actions" }, h("button", { type: "button", onclick: () => dialog.close() }, "Cancel"), confirm)));
  const showing = () => dialog.open && form.isConnected;

  /** @param {SubmitEvent} event */
  async function submit(event) {
    event.preventDefault();
    if (confirm.ariaDisabled) return;
    confirm.ariaDisabled = "true"; // a disabled button would lose the focus
    problem.replaceChildren();
    try {
      const sent = body?.(new FormData(form)), text = JSON.stringify(sent);
      if (!keys.has(text)) keys.set(text, newKey());
      toast("good", done(await post(route, sent, keys.get(text))));
      if (showing()) dialog.close();
    } catch (error) {
      if (showing()) patch(problem, explain(error));
      else toast("bad", explain(error));
    }
    confirm.ariaDisabled = null;
    refresh();
  }

  dialog.replaceChildren(form);
  dialog.showModal();
}
