// Just enough of Python to colour an expression.
import { StreamLanguage } from "../vendor/codemirror.js";

function token(stream) {
  if (stream.match(/#.*/)) return "comment";
  if (stream.match(/"[^"]*"?|'[^']*'?/)) return "string";
  if (stream.match(/(import|from|as|None)\b/)) return "keyword";
  if (stream.match(/[A-Za-z_]\w*(?=\()/)) return "keyword";
  if (stream.match(/[A-Za-z_]\w*/)) return "variableName";
  if (stream.match(/[0-9]+/)) return "number";
  stream.next();
  return null;
}

export const python = StreamLanguage.define({ token, languageData: { commentTokens: { line: "#" } } });
