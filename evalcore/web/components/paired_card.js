export default (component) => keepMounted(PairedCard, component);

class PairedCard extends ItemCard {
  savingActs = ["grade"];

  // The two grades come in quick succession, so the second waits for the first and is not lost.
  press(button, time, settleMs) {
    const isSecond = this.pending?.act === "grade" && button.dataset.act === "grade";
    if (isSecond) this.second = { ...button.dataset, time };
    else super.press(button, time, settleMs);
  }

  perform(action) {
    this.send(action);
  }

  // It is dropped if the card has moved on, because its button is then gone.
  finish(action, reply) {
    const [done, second] = [super.finish(action, reply), this.second];
    this.second = null;
    const buttons = done && second ? this.frame.querySelectorAll("[data-target]") : [];
    for (const button of buttons) {
      const { target, label } = button.dataset;
      if (target === second.target && label === second.label) this.press(button, second.time);
    }
    return done;
  }

  // A grade on one answer leaves both where they were scrolled.
  draw(reply) {
    const scrollers = () => [...this.frame.querySelectorAll(".chat, .words, .contexts, .side > *")];
    const isSame = reply.item === this.shown?.item;
    const scrolled = isSame ? scrollers().map((each) => each.scrollTop) : [];
    const unfolded = [...this.frame.querySelectorAll("details")].map((each) => isSame && each.open);
    const isRaw = isSame && this.find(".show-raw:checked");
    super.draw(reply);
    if (isRaw) this.find(".show-raw").checked = true;
    this.frame.querySelectorAll("details").forEach((each, place) => (each.open = unfolded[place]));
    this.fit();
    scrollers().forEach((each, place) => each.scrollTo(0, scrolled[place] ?? 0));
  }
}
