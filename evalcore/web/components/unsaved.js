// Has the browser ask before a reload or a closed tab takes a form's unsaved work with it.

export default (component) => keep(Guard, component);

class Guard {
  constructor() {
    this.listening = new AbortController();
    const options = { signal: this.listening.signal };
    // The server hears of typing only when the cursor leaves the field.
    const note = ({ target }) => (this.typed ||= target.closest(`[class*="${this.data.form}"]`));
    const ask = (event) => void ((this.typed || this.data.changed) && event.preventDefault());
    document.addEventListener("input", note, options);
    window.addEventListener("beforeunload", ask, options);
  }

  update({ data }) {
    this.data = data;
  }

  close() {
    this.listening.abort();
  }
}
