// Listeners run in this order: the editors and controls take in a reply before the undo history reads them.
import "./editor.js";
import "./controls.js";
import "./sliders.js";
import "./undo.js";
import "./follow.js";
import "./drag.js";
import "./files.js";
import "./history.js";
import { form } from "./state.js";

form.ariaBusy ??= "false";
