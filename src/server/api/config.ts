import { z } from 'zod';
import { oidcSchema } from './auth/oidc/config.js';

const LISTEN = /^(?:(?:\[([\da-f:.]+)\]|([\w.-]+)):)?(\d{1,5})$/i;
const LISTEN_ERROR = 'expected HOST:PORT, such as 127.0.0.1:7117 or "[::1]:7117", or a port on loopback';

export const listenSchema = z
  .union([z.string(), z.number()], { error: LISTEN_ERROR })
  .transform((value) => {
    const [, ipv6, host, port] = LISTEN.exec(String(value)) ?? [];
    return { host: ipv6 ?? host ?? '127.0.0.1', port: Number(port) };
  })
  .refine(({ port }) => port <= 65_535, LISTEN_ERROR);

const URL_ERROR = 'expected an address such as https://spoor.example.com, with no credentials, query or fragment';

export const apiShape = {
  listen: listenSchema.prefault('127.0.0.1:7117').describe("The API's address. Port 0 takes any free port."),
  tls: z
    .strictObject({
      cert: z.string().min(1).describe('A PEM file with the certificate, and then its chain.'),
      key: z.string().min(1).describe('A PEM file with its private key.'),
    })
    .optional()
    .describe('Serves HTTPS in place of HTTP. A reload reads the files again.'),
  publicUrl: z
    .string()
    .refine((url) => /^https?:\/\/[^\s@?#]+$/.test(url) && URL.canParse(url), URL_ERROR)
    .transform((url) => url.replace(/\/+$/, ''))
    .optional()
    .describe('Where people reach the console. Alerts link to it; by default to `listen`, if that is one address.'),
  oidc: oidcSchema.optional().describe('Lets people sign in to the console through OpenID Connect.'),
};

export type ApiConfig = z.output<z.ZodObject<typeof apiShape>>;
