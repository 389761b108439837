// Building elements. Text always goes in as text, so no name can become markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  fill(node, ...children);
  return node;
}

// Children may be nested in arrays, and false or null leaves one out.
export function fill(node, ...children) {
  const kept = children.flat(Infinity).filter((child) => child !== false && child != null);
  node.replaceChildren(...kept);
}

export const box = (className, ...children) => element("div", { className }, ...children);
export const span = (className, ...children) => element("span", { className }, ...children);
export const classes = (flags) => Object.keys(flags).filter((name) => flags[name]).join(" ");
