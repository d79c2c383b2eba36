// The editor comes first: the others read the form's text through it.
import "./editor.js";
import "./controls.js";
import "./timeline.js";
import "./follow.js";
import "./drag.js";
import "./history.js";
import { form } from "./requests.js";

form.ariaBusy ??= "false";
