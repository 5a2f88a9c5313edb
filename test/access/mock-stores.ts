import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

export async function serving(listener: RequestListener) {
  const requests: { method: string; url: string }[] = [];
  const server = createServer((request, response) => {
    requests.push({ method: request.method, url: request.url });
    listener(request, response);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => {
    server.close().closeAllConnections();
  });
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { origin, url: `${origin}/share/board/`, requests };
}

const userOf = ({ headers }) => atob(headers.authorization?.slice('Basic '.length) ?? '').split(':')[0] || 'anonymous';

/**
 * A mock of Artifactory, built from JFrog's REST reference: Create Directory, Get Folder Info and Set Item Properties,
 * with plain PUT, GET and DELETE of items. `rights` gives each user some of read, deploy, annotate and delete. `log`
 * has the lines of a request log.
 */
export async function mockArtifactory(rights: Record<string, string>, folders = ['/libs']) {
  const items = new Map<string, { body?: string; properties?: object }>(folders.map((path) => [path, {}]));
  const log: string[] = [];

  function answer(method: string, url: URL, user: string, body: string): [number, unknown?] {
    const [, api, path] = /^\/artifactory(\/api\/storage)?(.*?)\/?$/.exec(decodeURIComponent(url.pathname));
    const right = { PUT: api ? 'annotate' : 'deploy', DELETE: 'delete' }[method] ?? 'read';
    if (!rights[user]?.includes(right)) return [user === 'anonymous' ? 401 : 403];
    const below = (folder: string) => [...items.keys()].filter((each) => each.replace(/\/[^/]*$/, '') === folder);
    if (path === '/api/repositories') return [200, below('').map((each) => ({ key: each.slice(1) }))];
    if (right === 'deploy') {
      items.set(path, url.pathname.endsWith('/') ? {} : { body });
      return [201];
    }
    const item = items.get(path);
    if (!item) return [404];
    if (right === 'delete') {
      items.delete(path);
      return [204];
    }
    const properties = url.searchParams.get('properties');
    if (right === 'annotate') {
      const [key, value] = properties.split('=');
      item.properties = { [key]: [value] };
      return [204];
    }
    if (!api) return [200, item.body ?? below(path)];
    if (properties) return item.properties ? [200, { properties: item.properties }] : [404];
    const children = below(path).map((each) => ({ uri: each.slice(path.length), folder: `${!items.get(each).body}` }));
    return [200, { repo: path.split('/')[1], path, children }];
  }

  const { origin } = await serving(async (request, response) => {
    const url = new URL(request.url, origin);
    const [status, json] = answer(request.method, url, userOf(request), await text(request));
    const path = url.pathname.slice('/artifactory'.length);
    const client = `192.0.2.1|${userOf(request)}`;
    log.push(
      `2026-03-04T10:20:30.000Z|a1|${client}|${request.method}|${path}|${status}|0|0|1|${request.headers['user-agent']}`,
    );
    response.writeHead(status).end(JSON.stringify(json));
  });
  return { url: `${origin}/artifactory/`, paths: () => [...items.keys()], log };
}

/** A registry that wants tokens, and gives the right to push to the user `ci` alone. `realm` gets its origin. */
export async function mockTokenRegistry(realm: (origin: string) => string) {
  let manifest: { tag: string; body: string } | undefined;
  const server = await serving(async (request, response) => {
    const { method, url, headers } = request;
    if (url.startsWith('/token?')) return response.end(JSON.stringify({ token: userOf(request) }));
    const token = /^Bearer (.*)/.exec(headers.authorization)?.[1];
    if (!token || (method !== 'GET' && token !== 'ci')) {
      const challenge = `Bearer realm="${realm(server.origin)}",service="lab"${token ? ',error="insufficient_scope"' : ''}`;
      return response.writeHead(401, { 'www-authenticate': challenge }).end();
    }
    if (method === 'PUT') manifest = { tag: url.split('/').at(-1), body: await text(request) };
    if (method === 'DELETE') manifest = undefined;
    response.end(url.endsWith('/tags/list') ? JSON.stringify({ tags: [manifest?.tag] }) : manifest?.body);
  });
  return server;
}
