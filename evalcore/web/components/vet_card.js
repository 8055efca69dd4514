// One question, and the keys that vet it. The card that draws the question also hears the key, so
// each act names what was on screen. An act has an id, and is sent until the server names it back.

// A key this soon after a question appeared was meant for the one before.
const SETTLE_MS = 250;
const FIRST_RETRY_MS = 3000;

export default (component) => keep(Card, component);

class Card {
  constructor(root) {
    this.card = root.appendChild(make("div", { className: "card" }));
    this.card.dataset.testid = "vet-card";
    this.listening = new AbortController();
    // Before Streamlit, for which R means "run the page again".
    const options = { signal: this.listening.signal, capture: true };
    window.addEventListener("keydown", (event) => this.hear(event), options);
  }

  close() {
    this.listening.abort();
    clearTimeout(this.retry);
    this.card.remove();
  }

  update({ data, setTriggerValue }) {
    const { acknowledged, ...content } = data;
    const answered = this.pending?.id === acknowledged;
    const changed = JSON.stringify(content) !== JSON.stringify(this.data);
    const sameQuestion = data.token === this.data?.token;
    Object.assign(this, { data: content, tell: setTriggerValue });
    if (answered) {
      this.pending = null;
      clearTimeout(this.retry);
    }
    if (answered || changed) this.draw(sameQuestion && !answered ? this.field?.value : undefined);
    if (!sameQuestion) this.shownAt = performance.now();
    // The select box that chose this queue would otherwise swallow the keys.
    if (!sameQuestion && document.activeElement.matches("[role=combobox]")) {
      document.activeElement.blur();
    }
  }

  draw(typedReason) {
    const { key, sections, acts, words } = this.data;
    const body = sections.map(({ label, texts, kind }) =>
      make(
        "section",
        { className: kind },
        make("h4", {}, label),
        ...texts.map((text) => make("p", {}, text)),
      ),
    );
    this.acts = make("div", { className: "acts" }, ...acts.map((act) => this.button(act)));
    const saving = make("p", { className: "saving" }, words.saving);
    this.card.replaceChildren(make("div", { className: "body" }, ...body), this.acts, saving);
    this.card.dataset.question = key;
    this.card.ariaBusy = String(Boolean(this.pending));
    this.field = null;
    if (typedReason !== undefined) this.askReason(typedReason);
  }

  button({ act, key, label, enabled }) {
    const press = (event) => this.press(act, event.timeStamp);
    const properties = { className: act, disabled: !enabled, onclick: press };
    return make("button", properties, make("kbd", {}, key.toUpperCase()), label);
  }

  hear(event) {
    const [target] = event.composedPath();
    if (event.isComposing || event.keyCode === 229) return;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (this.field && (target === this.field || event.key === "Escape")) {
      this.hearReason(event);
      return;
    }
    if (target.closest("input:not([type=checkbox]), textarea, select, [contenteditable]")) return;
    if (this.field || document.querySelector('[role="dialog"]')) return;
    const chosen = this.data.acts.find(({ key }) => key === event.key.toLowerCase());
    // A held Enter would click a focused button again and again.
    if (chosen || (event.repeat && this.card.contains(target))) event.preventDefault();
    if (!chosen) return;
    event.stopPropagation();
    if (chosen.enabled && !event.repeat) this.press(chosen.act, event.timeStamp);
  }

  hearReason(event) {
    event.stopPropagation();
    const { reasons } = this.data;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const at = reasons.indexOf(this.field.value);
    if (event.key === "Escape") this.draw();
    else if (event.key === "Enter" && !event.repeat) this.reject(this.field.value);
    else if (step && (at >= 0 || !this.field.value)) {
      event.preventDefault();
      this.field.value = reasons.at(at < 0 ? Math.min(step, 0) : (at + step) % reasons.length);
    } else if (event.repeat && event.key.toLowerCase() === "r") event.preventDefault();
  }

  press(act, at) {
    if (this.pending || at - this.shownAt < SETTLE_MS) return;
    if (act === "reject") this.askReason("");
    else this.send({ act });
  }

  askReason(value) {
    const { reasons, words } = this.data;
    const button = (label, onclick) => make("button", { onclick }, label);
    this.field = make("input", { value, placeholder: words.hint, ariaLabel: words.why });
    const row = make(
      "div",
      { className: "acts" },
      this.field,
      button(words.reject, () => this.reject(this.field.value)),
      button(words.cancel, () => this.draw()),
    );
    const ready = reasons.map((reason) => button(reason, () => this.reject(reason)));
    const panel = make("div", { className: "reasons" }, row, make("div", {}, ...ready));
    this.acts.replaceWith(panel);
    this.field.focus();
  }

  reject(reason) {
    if (reason.trim() && !this.pending) this.send({ act: "reject", reason });
    else this.field.focus();
  }

  send(act) {
    // `crypto.randomUUID` is missing on an office server without HTTPS.
    const id = crypto.getRandomValues(new Uint32Array(4)).join("-");
    this.pending = { ...act, id, token: this.data.token };
    this.card.ariaBusy = "true";
    const attempt = (wait) => {
      this.tell("act", { ...this.pending, wait });
      this.retry = setTimeout(() => attempt(Math.min(2 * wait, 20_000)), wait);
    };
    attempt(FIRST_RETRY_MS);
  }
}
