import { once } from "node:events";
import { createServer } from "node:http";
import { fileURLToPath } from "node:url";
import sirv from "sirv";

const PREFIX = "/some/course";

export const SITE = process.env.SITE ?? fileURLToPath(new URL("../../dist", import.meta.url));

/**
 * Serves the release build on a free port, under a sub-path as a course page would. `intercept` is
 * given each path and its response first, and returns something true if it has dealt with it.
 */
export async function serve({ folder = SITE, intercept = () => false } = {}) {
  const files = sirv(folder);
  const server = createServer((request, response) => {
    if (!request.url.startsWith(`${PREFIX}/`)) return response.writeHead(404).end();
    request.url = request.url.slice(PREFIX.length);
    const path = request.url.slice(1).split("?")[0] || "index.html";
    if (!intercept(path, response)) files(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${server.address().port}${PREFIX}/`, close: () => server.close() };
}
