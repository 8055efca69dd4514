// Puts the cursor in the field of the widget with this key, once for each `serial`.
const served = new WeakMap();
const TRIES = 120;

export default function ({ data, parentElement }) {
  if (!data.serial || served.get(parentElement) === data.serial) return;
  served.set(parentElement, data.serial);
  const attempt = (left) => {
    const field = document.querySelector(`.st-key-${data.key} :is(input, textarea)`);
    if (!field) return left && requestAnimationFrame(() => attempt(left - 1));
    // Whoever is quick enough to be typing elsewhere already keeps their place.
    if (document.activeElement.matches("input, textarea")) return undefined;
    field.focus({ preventScroll: true });
    return field.setSelectionRange(field.value.length, field.value.length);
  };
  attempt(TRIES);
}
