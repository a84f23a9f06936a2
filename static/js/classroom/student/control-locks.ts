/** Playback and display controls, which change no setting that an assignment can lock. */
const ALWAYS_EDITABLE_CONTROLS = ["timeline", "speed", "target", "share", "preview"];
/** The inspector's controls are recreated for each unit and have no `data-control` path. */
const PATHS_BY_SELECTOR = { ".inspector .terms": "weights", ".inspector [name=silence]": "silenced" };

/**
 * Makes the locked controls inert but leaves them visible. This is not enforcement: the server validates the
 * whole timeline.
 * @param editablePaths dotted paths of the spec fields that stay editable
 */
export function lockControlsExcept(labElement: HTMLElement, editablePaths: string[]) {
  const paths = [
    ...ALWAYS_EDITABLE_CONTROLS,
    ...editablePaths.map((path) => path.replace(/^runs\.[^.]+\./, "")),
  ];

  /** A control for a whole list is editable if any item of the list is. */
  const isEditable = (controlPath: string) =>
    paths.some((path) => `${controlPath}.`.startsWith(`${path}.`) || path.startsWith(`${controlPath}.`));
  const containsEditableControl = (control: Element) =>
    [control, ...control.querySelectorAll("[data-control]")].some((element) =>
      isEditable(element.getAttribute("data-control") ?? ""),
    );

  function applyLocks() {
    for (const control of labElement.querySelectorAll("[data-control]")) {
      control.toggleAttribute("inert", !containsEditableControl(control));
    }
    for (const [selector, controlPath] of Object.entries(PATHS_BY_SELECTOR)) {
      labElement.querySelector(selector)?.toggleAttribute("inert", !isEditable(controlPath));
    }
  }

  labElement.classList.add("assigned");
  applyLocks();
  // Labs create controls dynamically. Most mutations change only text, and are skipped.
  new MutationObserver((mutations) => {
    if (mutations.some(({ addedNodes }) => [...addedNodes].some((node) => node instanceof Element)))
      applyLocks();
  }).observe(labElement, { childList: true, subtree: true });
}
