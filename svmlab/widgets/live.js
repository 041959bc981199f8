// Shows the view that Python sends and reports what the student does. No mathematics is done here.
//
// The view asks for behaviour through attributes, most of which hold an action (see markup.py):
//   data-click, data-change, data-slide   send it on a click, a new value, a slider's every move
//   data-place                            send it with the pixel where the picture was clicked
//   data-timer, data-delay                send it after so many milliseconds
//   data-drag                             the key of a point that can be moved
//   data-tip                              text to show under the pointer

const SVG = "http://www.w3.org/2000/svg";
const XHTML = "http://www.w3.org/1999/xhtml";
const SLIP = 3; // A press that moves fewer pixels than this is a click.
const LATE = 400; // Milliseconds without an answer, after which the old one fades.
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const POINT_KEYS = { Delete: "delete", Backspace: "delete", f: "flip" };

/** Make the children of `parent` match `wanted`. Nodes are reused, so focus and drags survive. */
function patch(parent, wanted, maySet) {
  wanted.forEach((child, k) => {
    const isText = typeof child === "string";
    const [tag, attributes, ...children] = isText ? ["#text"] : child;
    let node = parent.childNodes[k];
    if (node?.nodeName.toLowerCase() !== tag) {
      const space = tag === "svg" || parent.namespaceURI === SVG ? SVG : XHTML;
      const fresh = isText ? new Text() : document.createElementNS(space, tag);
      node ? node.replaceWith(fresh) : parent.append(fresh);
      node = fresh;
    }
    if (isText) {
      if (node.data !== child) node.data = child;
      return;
    }
    for (const name of node.getAttributeNames()) {
      if (!(name in attributes)) node.removeAttribute(name);
    }
    for (const [name, value] of Object.entries(attributes)) {
      if (node.getAttribute(name) !== value) node.setAttribute(name, value);
    }
    patch(node, children, maySet);
    const isControl = tag === "input" || tag === "select";
    if (isControl && maySet(node) && node.value !== attributes.value) node.value = attributes.value;
  });
  while (parent.childNodes.length > wanted.length) parent.lastChild.remove();
}

function render({ model, el }) {
  const root = el.appendChild(document.createElement("div"));
  const page = root.appendChild(document.createElement("div"));
  const tip = root.appendChild(document.createElement("div"));
  root.className = "svmlab-live";
  root.dataset.lmSuppressShortcuts = "true"; // Or JupyterLab takes the arrow keys.
  tip.className = "tip";

  // ---- One request in flight; of those waiting, a gesture keeps only its latest ----

  const me = Math.random().toString(36).slice(2);
  const waiting = [];
  let inFlight = null;
  let sent = 0;
  let gestures = 0;
  let timer = null;
  let lateness = null;
  let typedIn = null;

  function send(action, replaceable = false) {
    const gesture = `${me}-${gestures}`;
    const last = waiting.at(-1);
    if (replaceable && last?.gesture === gesture && last.action[0] === action[0]) waiting.pop();
    waiting.push({ action, gesture, id: `${me}-${++sent}` });
    // An answer can be lost, as when a laptop sleeps, so a new gesture does not wait for a late one.
    if (root.classList.contains("late") && inFlight?.gesture !== gesture) inFlight = null;
    sendNext();
  }

  function sendNext() {
    if (inFlight) return;
    clearTimeout(lateness);
    root.setAttribute("aria-busy", waiting.length > 0);
    if (!waiting.length) return;
    model.send((inFlight = waiting.shift()));
    lateness = setTimeout(() => root.classList.add("late"), LATE);
  }

  function draw() {
    const { view, answers } = JSON.parse(model.get("_frame"));
    if (answers === inFlight?.id) {
      inFlight = null;
      root.classList.remove("late");
    }
    sendNext();
    // An older answer must not pull back a slider, a half-typed number or a point.
    patch(page, [view], (control) => !inFlight && control !== typedIn);
    if (!inFlight && !press) held = null;
    showHeld();
    showTip();
    clearTimeout(timer);
    const next = page.querySelector("[data-timer]")?.dataset;
    if (next) timer = setTimeout(() => send(JSON.parse(next.timer)), next.delay);
  }

  // ---- Points ----

  let press = null; // The press on a point that is now going on.
  let held = null; // The point that is shown ahead of Python's answer.
  let hovered = null;

  const pointOf = (key) => page.querySelector(`[data-drag="${key}"]`);

  function pixelOf(event, svg) {
    const at = new DOMPoint(event.clientX, event.clientY);
    const { x, y } = at.matrixTransform(svg.getScreenCTM().inverse());
    return [x, y];
  }

  /** Where Python last drew a point. */
  function drawnAt(point) {
    const { cx, cy } = point.querySelector(".target");
    return [cx.baseVal.value, cy.baseVal.value];
  }

  const placeOf = (point) => (held?.key === point.dataset.drag ? held.at : drawnAt(point));

  function showHeld() {
    const point = held && pointOf(held.key);
    if (!point) return;
    const ahead = drawnAt(point).map((drawn, k) => held.at[k] - drawn);
    point.setAttribute("transform", `translate(${ahead.join(" ")})`);
  }

  function move(key, [u, v]) {
    const { x, y, width, height } = page.querySelector(".ground").getBBox();
    const at = [Math.min(Math.max(u, x), x + width), Math.min(Math.max(v, y), y + height)];
    held = { key, at };
    showHeld();
    send(["move", Number(key), ...at], true);
  }

  function showTip() {
    const target = press?.moved ? null : hovered; // A tip would hide the boundary from a drag.
    const text = target?.isConnected && target.dataset.tip;
    tip.hidden = !text;
    if (!text) return;
    tip.textContent = text;
    const [box, outer] = [target.getBoundingClientRect(), root.getBoundingClientRect()];
    const [right, left] = [box.right + 8, box.left - 8 - tip.offsetWidth];
    const fits = right + tip.offsetWidth < outer.right;
    tip.style.left = `${Math.max(0, (fits ? right : left) - outer.left)}px`;
    tip.style.top = `${Math.max(0, box.top - outer.top - tip.offsetHeight)}px`;
  }

  function hover(target) {
    hovered = target?.closest("[data-tip]");
    showTip();
  }

  /** Send the action in one of the attributes of the nearest element that has it. */
  function fire(target, name, values = [], replaceable = false) {
    const action = target?.closest(`[data-${name}]`)?.dataset[name];
    if (action) send([...JSON.parse(action), ...values], replaceable);
  }

  /** Send what has been typed. In a notebook, Enter does not always raise a change event. */
  function submit() {
    if (typedIn) fire(typedIn, "change", [typedIn.value]);
    typedIn = null;
  }

  const listeners = {
    pointerdown(event) {
      gestures++;
      if (event.button !== 0) return;
      const point = event.target.closest("[data-drag]");
      const svg = event.target.ownerSVGElement;
      if (point) {
        press = { key: point.dataset.drag, svg, from: pixelOf(event, svg), place: placeOf(point) };
        svg.setPointerCapture(event.pointerId);
      } else if (event.target.dataset.place) {
        fire(event.target, "place", pixelOf(event, svg));
      }
    },
    // Where the browser has it, the raw event comes at once; pointermove waits for the next frame.
    ["onpointerrawupdate" in window ? "pointerrawupdate" : "pointermove"](event) {
      if (!press) return;
      const [du, dv] = pixelOf(event, press.svg).map((now, k) => now - press.from[k]);
      press.moved ||= Math.hypot(du, dv) >= SLIP;
      if (press.moved) move(press.key, [press.place[0] + du, press.place[1] + dv]);
      showTip();
    },
    pointerup() {
      if (press && !press.moved) fire(pointOf(press.key), "click");
      listeners.pointercancel();
    },
    pointercancel() {
      press = null;
      if (held) draw();
    },
    pointerover: (event) => hover(event.target),
    pointerleave: () => hover(null),
    focusin: (event) => hover(event.target),
    focusout() {
      submit();
      hover(null);
    },
    click: (event) => event.target.closest("[data-drag]") || fire(event.target, "click"),
    change: ({ target }) => target.type === "text" || fire(target, "change", [target.value]),
    input(event) {
      if (event.target.type === "text") typedIn = event.target;
      fire(event.target, "slide", [Number(event.target.value)], true);
    },
    keydown(event) {
      if (!event.repeat) gestures++;
      if (event.key === "Enter") submit();
      const key = event.target.dataset.drag;
      if (!(event.target instanceof SVGElement) || event.ctrlKey || event.metaKey) return;
      if (event.key === "Enter") {
        fire(event.target, "click");
      } else if (key && event.key in ARROWS) {
        const stride = event.shiftKey ? 20 : 4;
        move(key, placeOf(event.target).map((now, k) => now + stride * ARROWS[event.key][k]));
      } else if (key && event.key in POINT_KEYS) {
        send([POINT_KEYS[event.key], Number(key)]);
      } else {
        return;
      }
      event.preventDefault();
    },
  };
  for (const [type, listener] of Object.entries(listeners)) root.addEventListener(type, listener);

  model.on("change:_frame", draw);
  draw();
  return () => {
    clearTimeout(timer);
    model.off("change:_frame", draw);
  };
}

export default { render };
