import { once } from 'node:events';
import { request as http, type IncomingMessage } from 'node:http';
import { request as https } from 'node:https';
import type { CustomFetch } from 'openid-client';
import type { TlsOptions } from '../../../../../model/tls.js';
import { proxyAgentFor } from '../../../../util/proxy.js';

const MAX_BODY_CHARS = 2 ** 20;

/** A request that got no whole answer. The message is a code such as ECONNREFUSED. */
export class ProviderUnreachable extends Error {}

/** Stands in for Node.js's fetch, which knows neither HTTPS_PROXY nor a config's certificates. */
export function providerFetch(tls: TlsOptions | undefined): CustomFetch {
  return async (address, { method, headers, body, signal = new AbortController().signal }) => {
    const url = new URL(address);
    try {
      const options = { method, headers, signal, agent: await proxyAgentFor(url, signal), ...tls };
      const request = (url.protocol === 'https:' ? https : http)(url, options).end(body?.toString());
      // An error after the response has begun ends the reading of its body too, and is reported there.
      request.on('error', () => {});
      const [response] = (await once(request, 'response')) as [IncomingMessage];
      const replied = Object.entries(response.headers).map(([name, value]): [string, string] => [name, String(value)]);
      return new Response(await readBody(response), { status: response.statusCode, headers: replied });
    } catch (error) {
      const { code = 'an unusable answer' } = error as NodeJS.ErrnoException;
      throw new ProviderUnreachable(signal.aborted ? 'no answer in time' : code);
    }
  };
}

async function readBody(response: IncomingMessage): Promise<string> {
  let text = '';
  for await (const chunk of response.setEncoding('utf8')) {
    text += chunk;
    if (text.length > MAX_BODY_CHARS) throw new RangeError('the answer is too large');
  }
  return text;
}
