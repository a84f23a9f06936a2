import { initPage } from "../shell/page.ts";

initPage();
