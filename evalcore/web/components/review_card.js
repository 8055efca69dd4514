export default function (component) {
  const { parentElement, data } = component;
  if (!data.tree) return keepMounted(ReviewCard, component);
  // A tree that comes from the page is only to be read, as a dispute is.
  parentElement.querySelector(".card")?.remove();
  parentElement.appendChild(build(data.tree)).addEventListener("click", showPassage);
}

// These stay as they were scrolled or unfolded while the answer on screen is the same.
const FOLDS = [".chat details", "details.golden"];
const SCROLLERS = [".chat", ".words", ".contexts", ".points"];

class ReviewCard extends ItemCard {
  savingActs = ["grade", "remark"];

  constructor(root, listen) {
    super(root, listen);
    listen(this.frame, "change", ({ target }) => {
      if (!target.matches("input")) return;
      if (target.name !== "points") target.blur();
      this.showFields();
      this.saveRemarks();
    });
    this.marks = new Marks(this);
    // The menu waits for the end of a drag, or it would come between the pointer and the words.
    listen(this.frame, "pointerdown", (event) => (this.dragging = event.pointerType === "mouse"));
    listen(window, "pointerup", () => {
      this.dragging = false;
      this.marks.offer();
    });
    listen(document, "selectionchange", () => this.dragging || this.marks.offer());
    // Saving redraws the card, which would swallow a click that took the focus from the note.
    listen(this.frame, "mousedown", (event) => {
      if (event.target.closest("button, label")) event.preventDefault();
    });
    // A redraw takes the focus too, and must end first.
    listen(this.frame, "focusout", () => setTimeout(() => this.saveRemarks()));
  }

  // A note, cause, mark or tick on an item that has its grade needs no further key to be saved.
  unsavedRemarks() {
    const label = this.find("[data-graded]")?.dataset.graded;
    if (label === undefined || !this.draft()) return null;
    return { act: "remark", item: this.shown.item, label, ...this.fields() };
  }

  saveRemarks() {
    const remarks = this.frame.isConnected && !this.find(".note:focus") && this.unsavedRemarks();
    if (remarks && !this.pending) this.send(remarks);
  }

  async perform({ ticks, ...action }) {
    if (action.act === "mark") this.marks.add(action.cause);
    if (action.act === "unmark") this.marks.remove(Number(action.place));
    if (["mark", "unmark"].includes(action.act)) return this.saveRemarks();
    if (ticks) action.points = JSON.parse(ticks);
    const remarks = ["skip", "back"].includes(action.act) && this.unsavedRemarks();
    if (!remarks || (await this.send(remarks))) this.send(action);
  }

  // A digit ticks a key point here and grades elsewhere, so it too waits until the item is seen.
  toggle(control, time) {
    const isLeaving = this.pending && this.pending.act !== "remark";
    const isEarly = isLeaving || time - this.shownAt < SETTLE_MS;
    if (!(isEarly && control.matches(".point"))) super.toggle(control);
  }

  press(...pressed) {
    super.press(...pressed);
    this.find(".note:focus")?.blur();
  }

  leave() {
    super.leave(this.unsavedRemarks() ?? undefined);
  }

  onFieldKey(event, note) {
    if (event.key !== "Escape" && (event.key !== "Enter" || event.shiftKey)) return;
    event.preventDefault();
    note.blur();
    this.saveRemarks();
  }

  // Remarks may have been typed while the action was on its way, or before a reload.
  finish(action, reply) {
    const done = super.finish(action, reply);
    if (done) setTimeout(() => this.saveRemarks());
    return done;
  }

  draw(reply) {
    const before = this.find("[data-answer]");
    const scrolled = SCROLLERS.map((selector) => this.find(selector)?.scrollTop);
    const unfolded = FOLDS.filter((selector) => this.find(selector)?.open);
    const isRaw = this.find(".show-raw:checked");
    super.draw(reply);
    this.fit();
    const [contexts, mark] = [this.find(".contexts"), this.find(".context mark")];
    if (before && before.dataset.answer === this.find("[data-answer]")?.dataset.answer) {
      if (isRaw) this.find(".show-raw")?.setAttribute("checked", "");
      for (const selector of unfolded) this.find(selector)?.setAttribute("open", "");
      SCROLLERS.forEach((selector, place) => this.find(selector)?.scrollTo(0, scrolled[place]));
    } else if (mark) {
      const [words, box] = [mark, contexts].map((each) => each.getBoundingClientRect());
      if (words.bottom > box.bottom) contexts.scrollTop = words.top - box.top - 48;
    }
    this.showFields();
  }

  // Draws what follows from the fields: the marks, and what Enter does with the ticks.
  showFields() {
    this.marks.show();
    const boxes = [...this.frame.querySelectorAll("[name=points]")];
    if (!boxes.length) return;
    const count = boxes.filter((box) => box.checked).length;
    const isAll = count === boxes.length;
    const shown = { ticked: count, unticked: !count, all: isAll, some: !isAll };
    for (const [name, is] of Object.entries(shown)) this.find(`.if-${name}`).hidden = !is;
    this.find(".count").textContent = count;
  }
}
