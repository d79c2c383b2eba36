// The explorer's scripts, beyond those of every tool.
import "./main.js";
import "./timeline.js";
import "./values.js";
