import type { CatalogEntry, Setting, SettingValue, Spec } from "../api/types.ts";
import { createElement } from "../lib/dom.ts";
import type { Actions } from "../run/actions.ts";
import type { Store } from "../state/store.ts";
import type { Control } from "./field.ts";
import { createInput, createSelect } from "./field.ts";
import { createFormula } from "./formula.ts";

/** Returns the value at a dotted `path` in `spec`, such as "optimizer.learning_rate". */
export function getAtPath(spec: Spec, path: string) {
  return path.split(".").reduce<Spec[string]>((node, key) => node?.[key], spec);
}

/** Returns a copy of `node` with the value at the given path replaced. */
export function replaceAtPath<Node extends Spec>(
  node: Node,
  [key, ...remainingKeys]: string[],
  value: unknown,
): Node {
  if (key === undefined) return value as Node;
  return Object.assign(Array.isArray(node) ? [...node] : { ...node }, {
    [key]: replaceAtPath(node?.[key], remainingKeys, value),
  }) as Node;
}

/** Combines several controls into one. */
export function groupControls(
  controls: Control[],
  element: HTMLElement = createElement("div", { class: "fields" }),
): Control {
  element.append(...controls.map((control) => control.element));
  return {
    element,
    show(spec) {
      for (const control of controls) control.show(spec);
    },
  };
}

/**
 * Returns factories for controls that read and edit a run's spec. Each control stores its path in
 * `data-control`, so that a lesson or a link can hide it.
 */
export function createSpecControls(store: Store, actions: Actions) {
  function setValue(path: string, value: unknown) {
    actions.edit(replaceAtPath(store.get("spec"), path.split("."), value));
  }

  function createField<Value extends SettingValue>(
    setting: Setting,
    path: string = setting.name,
    onChange: (value: Value) => void = (value) => setValue(path, value),
  ): Control {
    const { element, show } = createInput(setting, onChange);
    element.dataset.control = path;
    return { element, show: (spec) => show(getAtPath(spec, path) ?? setting.default) };
  }

  /**
   * Shows the controls that `build` returns for the entry named at `path`, and rebuilds them when the entry
   * changes.
   */
  function createEntryControls(
    entries: CatalogEntry[],
    path: string,
    build: (entry: CatalogEntry) => Control[],
  ): Control {
    const element = createElement("div", { class: "fields" });
    let current = { name: "", controls: groupControls([]) };
    return {
      element,
      show(spec) {
        const entry = entries.find(({ name }) => name === getAtPath(spec, path));
        if (entry && entry.name !== current.name) {
          element.replaceChildren();
          current = { name: entry.name, controls: groupControls(build(entry), element) };
        }
        current.controls.show(spec);
      },
    };
  }

  /**
   * Creates the menu, formula and settings for selecting an entry of a catalog family. The caller lays them
   * out.
   * @param retainedNames the settings that keep their values when the selection changes
   */
  function createChoice(
    family: string,
    path: string,
    heading: { label: string; about: string },
    retainedNames: string[] = [],
  ) {
    const entries: CatalogEntry[] = store.get("catalog")[family];
    const typePath = `${path}.type`;
    const typeSelect = createSelect(heading, entries, (type) => {
      const retainedEntries = retainedNames.map((name) => [
        name,
        getAtPath(store.get("spec"), `${path}.${name}`),
      ]);
      setValue(path, { type, ...Object.fromEntries(retainedEntries) });
    });
    typeSelect.element.dataset.control = typePath;

    return {
      menu: {
        element: typeSelect.element,
        show(spec: Spec) {
          const entry = entries.find(({ name }) => name === getAtPath(spec, typePath));
          typeSelect.show(entry?.name);
          typeSelect.element.dataset.tip = `${heading.about}\n${entry?.about ?? ""}`;
        },
      },
      createFormulaControl: () =>
        createEntryControls(entries, typePath, (entry) => {
          const element = createFormula(family, entry);
          element.dataset.control = typePath;
          return [{ element, show() {} }];
        }),
      createSettingControls: (predicate: (setting: Setting) => boolean = () => true) =>
        createEntryControls(entries, typePath, ({ settings }) =>
          settings.filter(predicate).map((setting) => createField(setting, `${path}.${setting.name}`)),
        ),
    };
  }

  return { createField, createEntryControls, createChoice };
}
