// The page's state is the form: its controls and its editors. A snapshot is a copy of it at one moment.
export const form = document.getElementById("tool");

/** By field name. Each has `text`, `isShown` and `restore(text)`. */
export const editors = new Map();

export const announce = (name, detail) => form.dispatchEvent(new CustomEvent(`reslice:${name}`, { detail }));
export const on = (name, listener) => form.addEventListener(`reslice:${name}`, ({ detail }) => listener(detail));

export const namedControls = () => [...form.querySelectorAll("[name]:not(.editor *)")];

/** A list of `{id, name, value}`. An editor's entry has no id, and says whether it is `hidden`. */
export function snapshot() {
  const controls = namedControls().filter((control) => control.type !== "radio" || control.checked);
  return [
    ...controls.map(({ id, name, value }) => ({ id, name, value })),
    ...[...editors].map(([name, editor]) => ({ name, value: editor.text, hidden: !editor.isShown })),
  ];
}

/** Sets what the page has a control for. The rest comes with the server's reply. */
export function applySnapshot(fields) {
  for (const { id, name, value } of fields) {
    const control = id && document.getElementById(id);
    if (control?.type === "radio") control.checked = true;
    else if (control && control.value !== value) control.value = value;
    else if (!id) editors.get(name)?.restore(value);
  }
}

export function areEqual(one, other, ignoredName = null) {
  const same = ({ name, value }, place) =>
    name === other[place].name && (name === ignoredName || value === other[place].value);
  return one.length === other.length && one.every(same);
}
