// What the cards that show answers have in common.

// A click on a citation or a supported claim brings its passage into view.
function showPassage({ target, currentTarget: card }) {
  const place = target.closest("[data-passage]")?.dataset.passage;
  const side = target.closest("[data-side]") ?? card;
  const context = side.querySelector(`.context[data-place="${place}"]`);
  if (!context || selectionIn(card.getRootNode())) return;
  card.querySelector(".context.cited")?.classList.remove("cited");
  context.classList.add("cited");
  context.scrollIntoView({ block: "nearest" });
  context.parentElement.scrollTop = context.offsetTop;
  const { quote } = target.closest("[data-passage]").dataset;
  context.querySelector(`[data-quote="${quote}"]`)?.scrollIntoView({ block: "nearest" });
}

// It ends at the bottom of the window.
class ItemCard extends Card {
  constructor(root, listen) {
    super(root, listen);
    // The page gets shorter while a confirmation is shown below it.
    this.scroller = document.querySelector(STREAMLIT.scroller);
    this.resizes = new ResizeObserver(() => requestAnimationFrame(() => this.fit()));
    // The widgets above the card may be drawn after it, which moves it down.
    for (const box of [this.scroller, ...this.scroller.children]) this.resizes.observe(box);
    listen(this.frame, "click", showPassage);
  }

  update(component) {
    super.update(component);
    this.fit();
  }

  close() {
    this.resizes.disconnect();
    super.close();
  }

  fit() {
    const top = this.frame.getBoundingClientRect().top + this.scroller.scrollTop;
    const room = this.scroller.getBoundingClientRect().bottom - top;
    this.frame.style.setProperty("--room", `${Math.floor(room)}px`);
    const words = this.find(".words");
    if (words?.scrollHeight > words?.clientHeight) this.find(".card").classList.add("tight");
  }
}
