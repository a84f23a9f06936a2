import { createElement, markSelected, queryRequired } from "../../lib/dom.ts";
import { createCanvasRenderer } from "../../plot/canvas.ts";
import type { Actions } from "../../run/actions.ts";
import { drawPhoto } from "./bitmaps.ts";
import type { ArchitecturesStore } from "./state.ts";

type Photo = { name: string; label: string; credit: string };

/** Selects a bundled or uploaded photo, and shows the network's preprocessed input. */
export function mountPhotoPicker(root: HTMLElement, store: ArchitecturesStore, actions: Actions) {
  const choices = queryRequired(root, ".choices");
  const input = queryRequired(root, "input", HTMLInputElement);
  const render = createCanvasRenderer(queryRequired(root, "canvas", HTMLCanvasElement));

  const uploadFirstFile = (files: FileList | null | undefined) =>
    files?.[0] && actions.edit({ photo: files[0] });
  queryRequired(root, "[data-control=upload]").onclick = () => input.click();
  input.onchange = () => {
    uploadFirstFile(input.files);
    input.value = ""; // So that selecting the same file again fires `change`.
  };
  root.ondragover = (event) => event.preventDefault();
  root.ondrop = (event) => {
    event.preventDefault();
    uploadFirstFile(event.dataTransfer?.files);
  };

  store.watch(["photos"], (photos: Photo[]) => {
    for (const { name, label, credit } of photos) {
      const onclick = () => actions.edit({ photo: name });
      choices.append(
        createElement(
          "button",
          { type: "button", class: "chip", value: name, "data-tip": credit, onclick },
          label,
        ),
      );
    }
  });
  store.watch(["photos", "spec"], (photos: Photo[], { photo }) => {
    markSelected(choices.querySelectorAll("button"), photo);
    queryRequired(root, ".credit").textContent =
      photos.find(({ name }) => name === photo)?.credit ?? photo.name ?? "";
  });
  store.watch(["photoBitmap"], (bitmap) => render((context, box) => drawPhoto(context, box, bitmap)));
}
