import { TickyardError, explain } from "./error.js";

const TIMEOUT = 10_000;

/**
 * Calls a gateway's HTTP API. A failure that may pass has the code "unavailable".
 * @param {URL} url
 * @param {object} [body] Makes it a POST.
 * @returns {Promise<any>}
 */
export async function request(url, body) {
  try {
    const post = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
    const response = await fetch(url, { ...post, signal: AbortSignal.timeout(TIMEOUT) });
    if (response.ok) return await response.json();
    const problem = await response.json().catch(() => null);
    if (problem?.code) throw new TickyardError(problem.code, problem.message);
    throw new Error(`status ${response.status}`);
  } catch (error) {
    throw explain(error, "unavailable", `The server at ${url.host} did not answer`);
  }
}
