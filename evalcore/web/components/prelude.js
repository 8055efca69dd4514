// Put before each component's script, as a component is one module that can import nothing.

const make = (tag, properties, ...children) => {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
};

const views = new WeakMap();

// Streamlit calls a component again whenever its data changes. One view lasts through those calls.
function keep(View, component) {
  const { parentElement } = component;
  if (!views.has(parentElement)) views.set(parentElement, new View(parentElement));
  views.get(parentElement).update(component);
  return () => {
    views.get(parentElement)?.close();
    views.delete(parentElement);
  };
}
