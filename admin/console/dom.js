// Views make their elements afresh at each refresh, and patch brings the page into line.

/** @typedef {Node | string | number | false | null | undefined | Children} Child */
/** @typedef {{[index: number]: Child, length: number, flat: unknown}} Children An array. JSDoc cannot nest one in itself. */

const SVG_TAGS = new Set(["svg", "path"]);
const HANDLERS = /** @type {const} */ (["onclick", "oninput", "onsubmit"]);

/** @param {string} id */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`index.html has no #${id}`);
  return element;
}

/**
 * @param {Child} child
 * @returns {Node[]}
 */
function nodes(child) {
  if (Array.isArray(child)) return child.flatMap(nodes);
  if (child instanceof Node) return [child];
  return child || child === 0 ? [new Text(String(child))] : [];
}

/**
 * Makes an element. Strings become text, never markup. One with a data-key stays the
 * same element through patches, wherever its siblings come and go.
 * @param {string} tag
 * @param {Record<string, string | number | boolean | undefined | ((event: any) => unknown)>} attributes
 * @param {...Child} children
 */
export function h(tag, attributes, ...children) {
  const element = SVG_TAGS.has(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") Object.assign(element, { [name]: value });
    else if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  element.append(...nodes(children));
  return element;
}

/**
 * Wraps text that somebody else wrote. Right-to-left script cannot rearrange what is
 * around it, and characters that would hide or reorder it are spelled out.
 * @param {string} text
 */
export function isolated(text) {
  return h("bdi", {}, text.replace(/[\p{Cc}\p{Bidi_Control}]/gu, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`));
}

/**
 * Names each node by its key, or else by its place among those of its kind.
 * @param {Iterable<Node>} siblings
 */
function named(siblings) {
  const counts = new Map();
  return new Map(Array.from(siblings, (node) => {
    const kind = `${node.nodeName} ${node instanceof Element ? node.getAttribute("data-key") : ""}`;
    counts.set(kind, (counts.get(kind) ?? 0) + 1);
    return [`${counts.get(kind)} ${kind}`, node];
  }));
}

/**
 * Gives an element some content by changing only what differs, so that the focus, the
 * selection, scrolling and typed text all survive.
 * @param {Element} parent
 * @param {Child} content
 */
export function patch(parent, content) {
  const present = named(parent.childNodes), wanted = named(nodes(content));
  for (const [name, node] of present) if (!wanted.has(name)) parent.removeChild(node);
  let next = parent.firstChild;
  for (const [name, model] of wanted) {
    const node = present.get(name) ?? model;
    if (node !== model) update(node, model);
    // Moving a node would take its focus away, so the ones before it give way.
    if (node === next || node.contains(document.activeElement)) next = node.nextSibling;
    else parent.insertBefore(node, next);
  }
}

/**
 * @param {Node} node
 * @param {Node} model
 */
function update(node, model) {
  if (!(node instanceof Element && model instanceof Element)) {
    if (node.nodeValue !== model.nodeValue && !boundsSelection(node)) node.nodeValue = model.nodeValue;
    return;
  }
  for (const name of node.getAttributeNames()) if (!model.hasAttribute(name)) node.removeAttribute(name);
  for (const { name, value } of model.attributes) if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  if (node instanceof HTMLElement && model instanceof HTMLElement) for (const name of HANDLERS) Object.assign(node, { [name]: model[name] });
  patch(node, [...model.childNodes]);
}

/** @param {Node} node */
function boundsSelection(node) {
  const selection = getSelection();
  return selection?.type === "Range" && (selection.anchorNode === node || selection.focusNode === node);
}
