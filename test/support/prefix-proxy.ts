import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { onTestFinished } from 'vitest';

const PREFIX = '/tools/spoor';

/** A reverse proxy that serves spoor under a path, and takes turns among the URLs in `targets`. */
export async function startPrefixProxy() {
  const proxy = { url: '', targets: [] as string[] };
  let turn = 0;
  const server = createServer((incoming, response) => {
    const { url, method, headers } = incoming;
    if (!url.startsWith(`${PREFIX}/`)) return response.writeHead(404).end();
    const target = proxy.targets[turn++ % proxy.targets.length];
    const forwarded = request(target + url.slice(PREFIX.length), { method, headers, agent: false }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    incoming.pipe(forwarded.on('error', () => response.destroy()));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  // Under another name than the provider's, so that a browser takes them for two sites.
  proxy.url = `http://localhost:${server.address().port}${PREFIX}`;
  return proxy;
}
