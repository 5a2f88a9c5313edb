import type { StoreRequest } from './http.js';

const AWS_HOST = /^(?:(?<bucket>.+)\.)?s3(?:[.-](?:dualstack\.)?(?<region>[a-z\d-]+))?\.amazonaws\.com(?:\.cn)?$/;

export const PROTOCOLS = ['webdav', 's3', 'oci', 'artifactory'] as const;
export type Protocol = (typeof PROTOCOLS)[number];

export interface StoreAddress {
  url: URL;
  protocol: Protocol;
  region?: string;
}

/** What a host name of Amazon S3 says. Undefined for any other host. */
export function awsHostOf({ hostname }: URL): { bucket?: string; region?: string } | undefined {
  return AWS_HOST.exec(hostname)?.groups;
}

/** If the text is no credential for this protocol, the forms that one may have. */
export function credentialProblem(credential: string, protocol: Protocol): string | undefined {
  const [shape, wanted] =
    protocol === 's3'
      ? [/^[!-9;-~]+:[!-9;-~]+(?::[!-9;-~]+)?$/, 'KEY_ID:SECRET or KEY_ID:SECRET:SESSION_TOKEN']
      : [/^(?:Bearer [!-~]+|(?!Bearer )[^:\n]+:.*)$/, 'USER:PASSWORD or Bearer TOKEN'];
  return shape.test(credential) ? undefined : wanted;
}

export const schemeOf = (credential: string): string => (credential.startsWith('Bearer ') ? 'Bearer' : 'Basic');

/** The user name or access key id, as a log would have it. A token has none. */
export function accountOf(credential: string): string | undefined {
  return schemeOf(credential) === 'Bearer' ? undefined : credential.slice(0, credential.indexOf(':'));
}

/** Whether an S3 credential has a session token, and so lasts only for a time. */
export const isTemporary = (credential: string): boolean => credential.split(':').length === 3;

export async function authorize(request: StoreRequest, credential: string, store: StoreAddress): Promise<StoreRequest> {
  if (store.protocol === 's3') return signed(request, credential, store);
  const isToken = schemeOf(credential) === 'Bearer';
  const authorization = isToken ? credential : `Basic ${Buffer.from(credential).toString('base64')}`;
  return { ...request, headers: { ...request.headers, authorization } };
}

/** The SDK only signs. It is given its credentials and region, so it looks for neither, and it sends nothing. */
async function signed(request: StoreRequest, credential: string, store: StoreAddress): Promise<StoreRequest> {
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';
  const { S3Client } = await import('@aws-sdk/client-s3');
  const { url, region = awsHostOf(url)?.region ?? 'us-east-1' } = store;
  const [accessKeyId = '', secretAccessKey = '', sessionToken] = credential.split(':');
  const credentials = { accessKeyId, secretAccessKey, sessionToken };
  const signer = await new S3Client({ region, credentials, defaultsMode: 'standard' }).config.signer();
  const { headers } = await signer.sign({
    ...request,
    protocol: url.protocol,
    hostname: url.hostname,
    headers: { ...request.headers, host: url.host },
  });
  return { ...request, headers };
}
