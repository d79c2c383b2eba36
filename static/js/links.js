// Writes a snapshot as a link, in the format that pages/links.py reads.
import { form } from "./state.js";

const VERSION = 1;
const LONGEST_LINK = 60_000;

/** `ops.0.sizes` is `{ops: [{sizes}]}`. An input that is out of sight stays out of the link. */
function nested(fields) {
  const state = {};
  for (const { name, value, hidden } of fields) {
    if (name === "kept" || name === "viewed") Object.assign(state, JSON.parse(value, exactly));
    else if (!hidden) {
      const path = name.split(".");
      const branchOf = (parent, key, depth) => (parent[key] ??= /^\d+$/.test(path[depth + 1]) ? [] : {});
      path.slice(0, -1).reduce(branchOf, state)[path.at(-1)] = value.toWellFormed();
    }
  }
  return state;
}

/** JavaScript's numbers end at 2^53, so a longer one is carried as its digits, which the server reads as well. */
const exactly = (_, value, { source } = {}) =>
  typeof value === "number" && !Number.isSafeInteger(value) ? source : value;

/** Null where the state is too large for a link. */
export async function linkFor(fields) {
  const json = new Blob([JSON.stringify(nested(fields))]);
  if (json.size > Number(form.dataset.linkBytes)) return null;
  const compressed = await new Response(json.stream().pipeThrough(new CompressionStream("deflate"))).arrayBuffer();
  if (compressed.byteLength > LONGEST_LINK) return null;
  const base64 = btoa(String.fromCharCode(...new Uint8Array(compressed)));
  const link = `${VERSION}.${base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
  return link.length <= LONGEST_LINK ? link : null;
}
