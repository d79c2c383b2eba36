// What to tell the user of a reply with an error status. One that is not JSON comes from a proxy.
export function describeFailure(response, text) {
  const isOurs = response.headers.get("content-type") === "application/json";
  return isOurs ? JSON.parse(text).detail : `The server answered with status ${response.status}.`;
}
