// Building and updating elements. Text only ever becomes text nodes.

export const $ = (selector, within = document) => within.querySelector(selector);

export function el(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** Leaves equal text alone, so that screen readers do not repeat it. */
export function setText(element, ...parts) {
  const text = parts.map((part) => part.textContent ?? part).join("");
  if (element.textContent !== text) element.replaceChildren(...parts);
}

/** Voice control goes by the words that are shown, so a control's name has to hold them. */
export function setLabel(control, label) {
  const shown = [...control.childNodes].map((part) => part.textContent).join(" ").trim();
  control.ariaLabel = label.includes(shown) ? label : `${label}, ${shown}`;
}

export const strong = (text) => el("strong", {}, text);

/** One child for each item, kept between calls. `create` returns an element with an `update(item)`. */
export function syncList(list, items, keyOf, create, { glide = false } = {}) {
  const old = new Map([...list.children].map((child) => [child.key, child]));
  const wanted = items.map((item) => old.get(keyOf(item)) ?? Object.assign(create(item), { key: keyOf(item) }));
  wanted.forEach((child, index) => child.update(items[index]));
  if (wanted.length === old.size && wanted.every((child, index) => list.children[index] === child)) return;

  const moving = glide && !matchMedia("(prefers-reduced-motion: reduce)").matches ? [...old.values()] : [];
  const before = moving.map((child) => child.getBoundingClientRect());
  const [focused, kept] = [document.activeElement, new Set(wanted)];
  for (const child of old.values()) if (!kept.has(child)) child.remove();
  wanted.forEach((child, index) => list.children[index] === child || list.insertBefore(child, list.children[index] ?? null));
  if (focused !== document.activeElement) focused?.focus({ preventScroll: true });
  moving.forEach((child) => child.getAnimations().forEach((animation) => animation.cancel()));
  moving.map((child) => child.getBoundingClientRect()).forEach((after, index) => {
    const [x, y] = [before[index].left - after.left, before[index].top - after.top];
    if (x || y) moving[index].animate({ translate: [`${x}px ${y}px`, "0 0"] }, { duration: 450, easing: "ease-in-out" });
  });
}

let toastTimer;
export function toast(message) {
  $("#toast").textContent = message;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => $("#toast").replaceChildren(), 7000);
}

/** An event handler whose failure is shown to the user, by default as a toast. */
export const action = (handler, show = toast) => async (event) => {
  if (event?.type === "submit") event.preventDefault();
  try {
    await handler(event);
  } catch (error) {
    show(error.message);
  }
};

/** The same for a form, which shows the failure until the next success. */
export function formAction(form, handler) {
  const show = (message) => setText($(".error", form), message);
  return action((event) => handler(event).then(() => show("")), show);
}

export function showLarge(title, ...content) {
  const dialog = $("#viewer");
  $("h2", dialog).textContent = title;
  $("div", dialog).replaceChildren(...content);
  dialog.onclose = () => $("div", dialog).replaceChildren();
  dialog.showModal();
}
