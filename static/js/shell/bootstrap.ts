import { getHiddenNamesFromUrl, hideControls } from "../controls/visibility.ts";
import { exposeLabInterface } from "./lab-interface.ts";
import { addPngExportButtons } from "./png-export.ts";

hideControls(getHiddenNamesFromUrl());
addPngExportButtons();
exposeLabInterface();

// A teacher keeps leading the class only when navigating directly between labs or lessons, so any other page
// clears the flag.
if (window === top && !document.querySelector("#class")) sessionStorage.removeItem("leading");
