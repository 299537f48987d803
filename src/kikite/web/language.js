// Japanese or English. An element with `data-text` shows the text of that name.

const STORAGE_KEY = "kikite.language";
const texts = { en: new Map(), ja: new Map() };
let language = remembered() ?? (navigator.language.startsWith("ja") ? "ja" : "en");

/** `table` gives each name its [English, Japanese], in which {} stands for a value. */
export function addTexts(table) {
  for (const [name, [english, japanese]] of Object.entries(table)) {
    texts.en.set(name, english);
    texts.ja.set(name, japanese);
  }
}

export function hasText(name) {
  return texts[language].has(name);
}

/** A name with no text, such as a trained model's own profile, stands for itself. */
export function say(name, value = "") {
  return texts[language].get(name)?.replace("{}", () => value) ?? name;
}

/** Leaves alone what is unchanged, or a screen reader would read it out again. */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

export function translate() {
  document.documentElement.lang = language;
  for (const element of document.querySelectorAll("[data-text]")) setText(element, say(element.dataset.text));
  for (const element of document.querySelectorAll("[data-label]")) {
    element.setAttribute("aria-label", say(element.dataset.label));
  }
}

export function switchLanguage() {
  language = language === "ja" ? "en" : "ja";
  withStorage((storage) => storage.setItem(STORAGE_KEY, language));
  translate();
}

function remembered() {
  const stored = withStorage((storage) => storage.getItem(STORAGE_KEY));
  return Object.hasOwn(texts, stored) ? stored : null;
}

/** A browser may refuse storage. The choice then lasts until the page is closed. */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

/** The sentence for a reason's code, or else the code itself, as one from a later release. */
export function sayReason(kind, code) {
  return hasText(`${kind}.${code}`) ? say(`${kind}.${code}`) : say("otherReason", code || kind);
}
