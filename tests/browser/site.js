import { once } from "node:events";
import { createServer } from "node:http";
import { fileURLToPath } from "node:url";
import sirv from "sirv";

const PREFIX = "/some/course";

/** Serves the release build on a free port, under a sub-path as a course page would. */
export async function serve() {
  const files = sirv(process.env.SITE ?? fileURLToPath(new URL("../../dist", import.meta.url)));
  const server = createServer((request, response) => {
    if (!request.url.startsWith(`${PREFIX}/`)) return response.writeHead(404).end();
    request.url = request.url.slice(PREFIX.length);
    files(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${server.address().port}${PREFIX}/`, close: () => server.close() };
}
