export const language = document.documentElement.lang;

const translations: Record<string, string> =
  language === "en" ? {} : await (await fetch(`/words/${language}.json`)).json();

/** Translates English `text` into the page's language, and fills its {placeholders} from `values`. */
export function t(text: string, values: Record<string, unknown> = {}) {
  return (Object.hasOwn(translations, text) ? translations[text] : text).replace(
    /\{(\w+)\}/g,
    (placeholder, name) => String(values[name] ?? placeholder),
  );
}
