// Sends a log, and yields each line of the answer as it arrives.

export async function failureOf(response) {
  const isOurs = response.headers.get("content-type") === "application/json";
  return isOurs ? (await response.json()).detail : `The server answered with status ${response.status}.`;
}

/** A failure is yielded as `{failure}`, like one that the server reports midway. */
export async function* auditMessages(address, log, signal) {
  const headers = { "content-type": "application/octet-stream" };
  const response = await fetch(address, { method: "POST", body: log, headers, signal });
  if (!response.ok) return yield { failure: await failureOf(response) };
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = chunk.value.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop();
    for (const line of lines) yield JSON.parse(line);
  }
}
