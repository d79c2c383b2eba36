// Syntax colours for MLIR.
import { StreamLanguage } from "../vendor/codemirror.js";

const TOKENS = [
  [/^\/\/.*/, "comment"],
  [/^"(?:[^"\\]|\\.)*"?/, "string"],
  [/^%[\w$.#-]+/, "variableName"],
  [/^[@^#][\w$.-]+/, "labelName"],
  [/^(?:![\w$.]+|(?:tensor|memref|vector|index|strided|[su]?i\d+|b?f\d+\w*)\b(?!\.))/, "typeName"],
  [/^(?:[a-z_]\w*\.[\w.]+|return\b|module\b)/, "keyword"],
  [/^(?:(?:\d+|\?)x)+(?!\w*\s*[,\])])/, "number"],
  [/^-?\d[\d.]*(?:e[+-]?\d+)?/, "number"],
  [/^\w+/, null],
];

export const mlir = StreamLanguage.define({
  token(stream) {
    for (const [pattern, kind] of TOKENS) if (stream.match(pattern)) return kind;
    stream.next();
    return null;
  },
  languageData: { commentTokens: { line: "//" } },
});
