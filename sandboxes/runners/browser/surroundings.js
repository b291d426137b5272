// Runs in every frame before its own scripts. It gives them the case's clock and chance, and timers on virtual time.
// Old libraries replace Array's methods, JSON and Element, so it keeps to plain loops and to what it takes at its start.
(function (start, seed, mark) {
  "use strict";
  const { Date, Promise, MessageChannel, MutationObserver, Reflect, Proxy, Map, WeakMap, URL, Number } = window;
  const { setTimeout: realTimeout, requestAnimationFrame: realFrame, reportError, eval: evaluate } = window;
  const { defineProperty, getOwnPropertyDescriptor } = Object;
  const { querySelectorAll, getAnimations } = Document.prototype;
  const { addEventListener } = EventTarget.prototype;
  const announce = window.__modernize_announce;
  const FRAME_MS = 16, READS_IN_A_MILLISECOND = 1000, NESTING_BEFORE_THE_CLAMP = 5, CLAMP_MS = 4;
  const CLICKS = 1, CHANGES = 2, TIMERS_ARE_LEFT = -1, ALL_IS_DONE = -2;

  function wrap(owner, name, before) {
    owner[name] = new Proxy(owner[name], {
      apply: (real, self, args) => (before(self, args), Reflect.apply(real, self, args)),
    });
  }

  // The frames of a page share one clock.
  let clock = { elapsed: 0, reads: 0, latest: 0, nesting: 0, timers: new Map(), isWaiting: false };
  try {
    if (top !== window) clock = top.__modernize.clock;
  } catch {}

  // A loop that waits for the time to pass has to end.
  function elapsed() {
    if (++clock.reads % READS_IN_A_MILLISECOND === 0) clock.elapsed++;
    return clock.elapsed;
  }
  const now = () => start + elapsed();
  Date.now = now;
  window.Date = Date.prototype.constructor = new Proxy(Date, {
    construct: (real, args, target) => Reflect.construct(real, args.length ? args : [now()], target),
    apply: () => new Date(now()).toString(),
  });
  Performance.prototype.now = elapsed;
  defineProperty(Performance.prototype, "timeOrigin", { get: () => start });
  const format = getOwnPropertyDescriptor(Intl.DateTimeFormat.prototype, "format").get;
  defineProperty(Intl.DateTimeFormat.prototype, "format", {
    get() {
      return (date = now()) => format.call(this)(date);
    },
  });
  wrap(Intl.DateTimeFormat.prototype, "formatToParts", (_, args) => (args[0] ??= now()));
  const TWO_DIGITS = { month: "2-digit", day: "2-digit", hour: "2-digit", minute: "2-digit", second: "2-digit" };
  defineProperty(Document.prototype, "lastModified", {
    get: () => new Date(start).toLocaleString("en-US", { ...TWO_DIGITS, year: "numeric", hourCycle: "h23" }).replace(",", ""),
  });

  // Chromium would hold a cookie's date against the real clock.
  const cookie = getOwnPropertyDescriptor(Document.prototype, "cookie");
  const lifetime = (whole, date) => (Date.parse(date) > start ? "" : Date.parse(date) <= start ? "; max-age=0" : whole);
  defineProperty(Document.prototype, "cookie", {
    ...cookie,
    set(text) {
      cookie.set.call(this, `${text}`.replace(/;\s*expires\s*=([^;]*)/gi, lifetime));
    },
  });

  // Mulberry32.
  let state = seed;
  function draw() {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), 1 | state);
    mixed = (mixed + Math.imul(mixed ^ (mixed >>> 7), 61 | mixed)) ^ mixed;
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  }
  Math.random = draw;
  Crypto.prototype.getRandomValues = (array) => {
    const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
    for (let at = 0; at < bytes.length; at++) bytes[at] = draw() * 256;
    return array;
  };
  Crypto.prototype.randomUUID = () =>
    "xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx".replace(/x/g, () => ((draw() * 16) | 0).toString(16));

  function schedule(handler, delay, args, repeats) {
    const call = typeof handler === "function" ? () => Reflect.apply(handler, window, args) : () => evaluate(`${handler}`);
    const run = () => {
      try {
        if (document.defaultView) call(); // A frame that is gone runs no timer.
      } catch (error) {
        reportError(error);
      }
    };
    delay = Math.max(Number(delay) | 0, clock.nesting > NESTING_BEFORE_THE_CLAMP ? CLAMP_MS : 0);
    const period = repeats ? Math.max(delay, CLAMP_MS) : 0;
    clock.timers.set(++clock.latest, { id: clock.latest, due: clock.elapsed + delay, period, run, nesting: clock.nesting + 1 });
    return clock.latest;
  }
  window.setTimeout = (handler, delay, ...args) => schedule(handler, delay, args, false);
  window.setInterval = (handler, delay, ...args) => schedule(handler, delay, args, true);
  window.requestAnimationFrame = (handler) => schedule(() => handler(elapsed()), FRAME_MS, [], false);
  window.webkitRequestAnimationFrame = window.requestAnimationFrame;
  window.requestIdleCallback = (handler) => schedule(handler, 1, [{ didTimeout: false, timeRemaining: () => 1 }], false);
  for (const name of ["clearTimeout", "clearInterval", "cancelAnimationFrame", "cancelIdleCallback"])
    window[name] = (id) => void clock.timers.delete(Number(id));

  // Virtual time stands still while the page waits for the server.
  const wait = () => (clock.isWaiting = true);
  wrap(XMLHttpRequest.prototype, "send", wait);
  XMLHttpRequest.prototype.open = new Proxy(XMLHttpRequest.prototype.open, {
    apply(real, self, args) {
      Reflect.apply(real, self, args);
      const isOwn = new URL(args[1], document.baseURI).origin === location.origin;
      if (args.length > 2 && !args[2] && isOwn) self.setRequestHeader(mark, "synchronous");
    },
  });
  defineProperty(XMLHttpRequest.prototype, "timeout", { get: () => 0, set() {} });
  AbortSignal.timeout = () => new AbortController().signal;
  wrap(window, "fetch", wait);
  wrap(HTMLFormElement.prototype, "submit", wait);
  addEventListener.call(window, "submit", wait, true);
  window.navigation?.addEventListener("navigate", wait);
  const loads = new MutationObserver((changes) => {
    for (const change of changes)
      for (const node of change.addedNodes) if (node.src || node.localName === "link") wait();
  });

  // A journey has one tab. A window that a click opens takes its place.
  window.open = (address = "") => {
    const url = URL.parse(address, document.baseURI);
    announce(`window ${url ?? address}`);
    if (address && url && window.event?.type === "click") location.assign(url);
    const nothing = () => {};
    return { closed: false, focus: nothing, blur: nothing, close: nothing, print: nothing, location: {}, opener: window,
      moveTo: nothing, resizeTo: nothing, document: document.implementation.createHTMLDocument("") };
  };
  window.print = () => announce("print ");
  window.WebSocket = new Proxy(WebSocket, {
    construct: (real, args, target) => (announce(`socket ${args[0]}`), Reflect.construct(real, args, target)),
  });
  delete Navigator.prototype.serviceWorker; // Its requests would pass the engine by.

  const heard = new WeakMap();
  const KINDS = { __proto__: null, click: CLICKS, mousedown: CLICKS, mouseup: CLICKS, pointerdown: CLICKS, pointerup: CLICKS };
  for (const type of ["change", "input", "keydown", "keypress", "keyup", "blur", "focusout"]) KINDS[type] = CHANGES;
  wrap(EventTarget.prototype, "addEventListener", (self, args) => {
    const target = self ?? window;
    if (KINDS[args[0]]) heard.set(target, heard.get(target) | KINDS[args[0]]);
  });
  function kindsOf(target) {
    let kinds = heard.get(target) | 0;
    for (const type in KINDS) if (target.getAttribute?.(`on${type}`) || target[`on${type}`]) kinds |= KINDS[type];
    return kinds;
  }

  const channel = new MessageChannel();
  const nextTask = () => new Promise((done) => ((channel.port1.onmessage = done), channel.port2.postMessage(0)));
  const nextFrame = () => new Promise((done) => (realFrame(done), realTimeout(done, 1000)));

  // Transitions end at once. Their events, like those of observers, come with the next frame that is drawn.
  async function draws(always) {
    let hasEnded = false;
    for (const animation of getAnimations.call(document)) {
      if (animation.playState !== "running" || animation.effect.getComputedTiming().endTime === Infinity) continue;
      animation.finish();
      hasEnded = true;
    }
    if (always || hasEnded) await nextFrame();
    await nextTask();
  }

  // Runs the timers of so many milliseconds. If it stops for a request, it gives those that are left.
  async function advance(milliseconds) {
    const end = clock.elapsed + milliseconds;
    clock.isWaiting = false;
    loads.observe(document, { childList: true, subtree: true });
    for (await draws(true); !clock.isWaiting; await draws(false)) {
      let next = null;
      for (const timer of clock.timers.values()) if (!next || timer.due < next.due) next = timer;
      if (!next) return ALL_IS_DONE;
      clock.elapsed = Math.max(clock.elapsed, Math.min(next.due, end));
      if (next.due > end) return TIMERS_ARE_LEFT;
      if (next.period) next.due = clock.elapsed + next.period;
      else clock.timers.delete(next.id);
      clock.nesting = next.nesting;
      next.run();
      await nextTask();
      clock.nesting = 0;
    }
    return Math.max(end - clock.elapsed, 0);
  }

  // One digit for the document, then one for each element: the kinds of event that it has handlers for.
  function handlers() {
    let digits = `${kindsOf(window) | kindsOf(document)}`;
    for (const element of querySelectorAll.call(document, "*")) digits += kindsOf(element);
    return digits;
  }

  defineProperty(window, "__modernize", { value: Object.freeze({ clock, advance, handlers }) });
})
