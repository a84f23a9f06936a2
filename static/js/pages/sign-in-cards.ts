import { queryRequired } from "../lib/dom.ts";
import { initPage } from "../shell/page.ts";

initPage();
queryRequired(document, "#print").onclick = () => print();
