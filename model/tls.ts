import { z } from 'zod';

export const pemSchema = z
  .string()
  .regex(/-----BEGIN [A-Z ]+-----/, `expected PEM text, not a path; write \${file:PATH}`);

export const tlsOptionsSchema = z
  .strictObject({
    ca: pemSchema.optional().describe("The authorities to trust, as PEM text; by default Node.js's own."),
    cert: pemSchema.optional().describe("This client's certificate, as PEM text."),
    key: pemSchema.optional().describe('Its private key, as PEM text.'),
    servername: z.string().min(1).optional().describe("The name in the server's certificate, if not its address."),
  })
  .refine((tls) => !tls.cert === !tls.key, 'needs both "cert" and "key", or neither');
export type TlsOptions = z.output<typeof tlsOptionsSchema>;

/** How a client secures its connection. The server's certificate is always checked. */
export const tlsSchema = z
  .union([z.boolean(), tlsOptionsSchema], { error: 'expected true, or keys such as "ca"' })
  .describe('Connects with TLS: true, or the certificates to use.');

/** Undefined for a plain connection. */
export function tlsOptionsOf(tls: z.output<typeof tlsSchema> | undefined): TlsOptions | undefined {
  return tls === true ? {} : tls || undefined;
}
