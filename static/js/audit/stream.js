// Sends a log, and yields each line of the answer as it arrives.
import { describeFailure } from "../failure.js";

/** A failure is yielded as `{failure}`, like one that the server reports midway. */
export async function* auditMessages(address, log, signal) {
  const headers = { "content-type": "application/octet-stream" };
  const response = await fetch(address, { method: "POST", body: log, headers, signal });
  if (!response.ok) return yield { failure: describeFailure(response, await response.text()) };
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = chunk.value.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop();
    for (const line of lines) yield JSON.parse(line);
  }
}
