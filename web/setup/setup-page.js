// What every screen of set-up needs from the page.

export const find = (selector) => document.querySelector(selector);
export const status = () => find("[data-part=status]").dataset;

// Rejects with the referee's own sentence.
export const get = (url) => new Promise((resolve, reject) => api.get(url, resolve, reject));
export const post = (url, body) => new Promise((resolve, reject) => api.post(url, body, resolve, reject));

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function advise(box, problems, allWell) {
  const lines = problems.map((problem) => make("p", { className: "notice" }, problem));
  box.replaceChildren(...(lines.length || !allWell ? lines : [make("p", { className: "good" }, allWell)]));
}

let queue = Promise.resolve();

// Does one slow thing at a time, and says why if it is refused. A tap waits its turn, and a double tap counts once.
export function attempt(button, work) {
  if (button.hasAttribute("aria-busy")) return queue;
  button.setAttribute("aria-busy", true);
  const complain = (problem) => (typeof problem === "string" ? api.toast(problem) : reportError(problem));
  return (queue = queue.then(work).catch(complain).finally(() => button.removeAttribute("aria-busy")));
}

export const onClick = (selector, work) => api.on("click", selector, (button) => attempt(button, () => work(button)));
