// A control that has been clicked keeps the focus, and with it the keys that were meant for the picture.

const CONTROLS = "button, input, label, select, summary";
const TEXT_FIELDS = "input:not([type]), input[type=text]";
/** The keys that would change a closed list's choice. */
const LIST_KEYS = /^(.|Arrow.*|Home|End)$/;

/**
 * Moves the focus back to the picture after a control has been used with a pointer. A text field
 * keeps the focus, and so does a control that was reached with Tab.
 * @param {HTMLElement} picture
 * @param {() => boolean} [wantsKeys] Whether the picture has a use for the keys now.
 */
export function returnFocusAfterClicks(picture, wantsKeys = () => true) {
  let usedPointer = false;
  /** @param {string} selector */
  const isFocused = (selector) => document.activeElement?.matches(selector);
  const returnFocus = () => {
    if (!usedPointer || isFocused(TEXT_FIELDS) || !wantsKeys()) return false;
    picture.focus({ preventScroll: true });
    return true;
  };

  addEventListener("pointerdown", () => (usedPointer = true), { capture: true });
  addEventListener("click", ({ target }) => {
    if (!(target instanceof Element) || !target.closest(CONTROLS) || picture.contains(target)) return;
    // A label focuses its control only after the click. A list that has just opened would close.
    setTimeout(() => isFocused("select") || returnFocus());
  });
  addEventListener("change", ({ target }) => target === document.activeElement && returnFocus());
  addEventListener("keydown", (event) => {
    if (event.key === "Tab") usedPointer = false;
    // No event tells of a list that was closed without a new choice, so its next key takes the focus along.
    const isShortcut = event.ctrlKey || event.metaKey || event.altKey;
    if (isFocused("select") && !isShortcut && LIST_KEYS.test(event.key) && returnFocus()) event.preventDefault();
  }, { capture: true });
}
