// Making elements. Text is only ever set as text, so nothing that a user wrote can become markup.

const DATA = JSON.parse(document.getElementById("data").textContent);

const byId = (id) => document.getElementById(id);
const clamp = (value, lowest, highest) => Math.min(Math.max(value, lowest), highest);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** As in element("button.primary", {onclick: save}, "Save"). Children that are false, null or empty are skipped. */
function element(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const made = document.createElement(tag);
  made.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) made.addEventListener(name.slice(2), value);
    else made.setAttribute(name, value);
  }
  made.append(...children.flat().filter(Boolean));
  return made;
}

/** A small label. Its kind gives it its colour. */
function tag(kind, text = kind) {
  const made = element("span.tag", {}, text);
  if (/^[a-z-]+$/.test(kind)) made.classList.add(kind);
  return made;
}

/** As in 1:04.2, or 1:02:04.2. */
function clockTime(seconds) {
  const tenths = Math.round(seconds * 10);
  const [hours, minutes] = [Math.floor(tenths / 36000), Math.floor(tenths / 600) % 60];
  const rest = ((tenths % 600) / 10).toFixed(1).padStart(4, "0");
  return hours ? `${hours}:${String(minutes).padStart(2, "0")}:${rest}` : `${minutes}:${rest}`;
}

const isTyping = () => document.activeElement.matches("textarea, input[type=search]");

/** Run the action that a key names, unless the key already has a use where the focus is. */
function onKeys(actions) {
  document.addEventListener("keydown", (event) => {
    const key = event.key?.length === 1 ? event.key.toLowerCase() : event.key;
    const isTaken =
      event.defaultPrevented ||
      event.ctrlKey || event.metaKey || event.altKey ||
      document.querySelector("dialog[open]") ||
      (isTyping() && key !== "Escape") ||
      (key === " " && event.target.matches("button, select, summary")) ||
      (key?.startsWith("Arrow") && event.target.matches("input, select"));
    if (!isTaken && Object.hasOwn(actions, key)) {
      event.preventDefault();
      actions[key]();
    }
  });
}
