import type { Format, JsonObject, LogRecord, Omission, ParseContext, Parsed, Parser } from '../../model/format.js';
import { SECOND_MS } from '../../model/time.js';
import { countOf, objectOf } from '../util/json.js';
import type { HttpRequest } from './common/http.js';
import { requestOf, scanNcsa } from './common/ncsa.js';
import { present, unescaped } from './common/text.js';
import { RequestInterpreter } from './protocols/interpreter.js';

const ADDRESS_LIST = /^[\da-f]{0,4}[.:][\da-f]{0,4}[.:]|,/i;
const EPOCH_MILLIS = /^\d{13}$/;
const DEPTH = /^(?:-|0|1|infinity)$/i;

/** A line with no escape and nothing odd, as nearly all are. One match reads it in a third of the time. */
const USUAL_LINE =
  /^((?:(?:1\d\d|2[0-4]\d|25[0-5]|[1-9]?\d)\.){3}(?:1\d\d|2[0-4]\d|25[0-5]|[1-9]?\d)) - ([\w.@-]{1,64}) \[([\w/:]{20} [+-]\d{4})\] "([A-Z]{2,16}) (\/[!#-[\]-~]*) HTTP\/[\d.]{1,3}" (\d{3}) ([\d-]{1,15}) "([^"\\]*)" "([^"\\]*)"(?: "-")?$/;

/** nginx counts its `100 Continue` as body. Apache's headers are never this short. */
const CONTINUE_BYTES = 'HTTP/1.1 100 Continue\r\n\r\n'.length;

const APACHE_ADDITION = String.raw`\"%{Destination}i\" \"%{Depth}i\" \"%{Content-Length}i\" %I %{msec}t`;
export const NGINX_EXTENDED_LAYOUT =
  `'{"msec":"$msec","ip":"$remote_addr","user":"$remote_user","method":"$request_method","uri":"$request_uri",` +
  '"status":"$status","content_length":"$content_length","bytes_out":"$body_bytes_sent",' +
  '"destination":"$http_destination","depth":"$http_depth","xff":"$http_x_forwarded_for","ua":"$http_user_agent",' +
  `"host":"$host","copy_source":"$http_x_amz_copy_source"}'`;
export const NGINX_EXTENDED = `log_format spoor escape=json ${NGINX_EXTENDED_LAYOUT}; access_log FILE spoor;`;
const EXTEND = `Apache: append ${APACHE_ADDITION} to the combined LogFormat. nginx: ${NGINX_EXTENDED} Then remove any "format" from the store's config.`;

export const UNCHECKED_USER: Omission = {
  hides: 'verification',
  detail: 'The user is the name that the client sent, and nginx logs it even where it checks no password.',
  fix: 'Require authentication on every location (nginx: auth_basic; Apache: Require valid-user), and give each run its own address.',
};
export const NO_PROPERTIES: Omission = {
  hides: 'text',
  detail: 'Properties set by PROPPATCH travel in the body, which is not logged.',
};

/** Whether the fields after the status are size, referrer and agent, and then those of APACHE_ADDITION. */
function isExtended(tail: string[]): boolean {
  return tail.length === 8 && EPOCH_MILLIS.test(tail[7] ?? '') && DEPTH.test(tail[4] ?? '');
}

function hasNoBody({ method, status }: HttpRequest): boolean {
  return method === 'HEAD' || status === 204 || status === 304;
}

function usualRequest(fields: RegExpExecArray, context: ParseContext): HttpRequest {
  return {
    time: context.timeOf(fields[3]),
    method: fields[4] as string,
    target: fields[5] as string,
    host: undefined,
    status: countOf(fields[6]),
    address: fields[1],
    forwardedFor: undefined,
    principal: present(fields[2]),
    isUserUnchecked: true,
    agent: present(fields[9]),
    referer: present(fields[8]),
    requestBytes: undefined,
    responseBytes: undefined,
  };
}

class CombinedParser implements Parser {
  private readonly interpreter: RequestInterpreter;
  /** Debian's Apache logs %O, which counts headers, instead of %b. The last response with no body shows which it is. */
  private sizesCountHeaders: boolean;

  constructor(
    private readonly context: ParseContext,
    saved: JsonObject,
  ) {
    this.interpreter = new RequestInterpreter(context, saved);
    this.sizesCountHeaders = saved.sizesCountHeaders === true;
  }

  parse(record: LogRecord): Parsed | undefined {
    const usual = record.json ? null : USUAL_LINE.exec(record.text);
    if (usual) return this.actionsOf(usualRequest(usual, this.context), usual[7]);
    const line = scanNcsa(record);
    if (!line) return undefined;
    const request = requestOf(line, this.context);
    if (!request) return 'not-a-request';

    const { tail } = line;
    request.isUserUnchecked = true;
    request.referer = present(unescaped(tail[1] ?? ''));
    request.agent = present(unescaped(tail[2] ?? ''));
    if (isExtended(tail)) {
      request.destination = unescaped(tail[3] ?? '');
      request.depth = tail[4];
      request.requestBytes = countOf(tail[5]);
      request.time = this.context.timeOf(tail[7]);
    } else if (tail[3] !== undefined && ADDRESS_LIST.test(tail[3])) {
      // nginx's stock "main" layout ends with X-Forwarded-For.
      request.forwardedFor ??= tail[3];
    }
    return this.actionsOf(request, tail[0]);
  }

  save(): JsonObject {
    return { ...this.interpreter.save(), sizesCountHeaders: this.sizesCountHeaders };
  }

  private actionsOf(request: HttpRequest, loggedSize: string | undefined): Parsed {
    const size = countOf(loggedSize);
    if (hasNoBody(request)) this.sizesCountHeaders = (size ?? 0) > CONTINUE_BYTES;
    if (!this.sizesCountHeaders) request.responseBytes = size;
    return this.interpreter.actionsOf(request);
  }
}

export const combined: Format = {
  name: 'combined',
  title: 'nginx or Apache access log',
  kind: 'webdav',
  generic: true,
  latenessMs: 3 * SECOND_MS,
  tried: 'real-server',
  turnOn: 'On by default. nginx: access_log FILE; Apache: CustomLog FILE combined',
  blindSpots: [
    {
      hides: 'destination',
      detail: 'MOVE and COPY show only their source, so a renamed note has no name.',
      fix: EXTEND,
    },
    { hides: 'size', detail: "The size is the response's, never the upload's.", fix: EXTEND },
    UNCHECKED_USER,
    NO_PROPERTIES,
  ],
  recognises: (record) => scanNcsa(record) !== undefined,
  // The first release saved only the flag.
  open: (context, saved) => new CombinedParser(context, saved === true ? { sizesCountHeaders: true } : objectOf(saved)),
};

export const apacheExtended: Format = {
  name: 'apache-extended',
  title: 'Apache access log with WebDAV headers',
  kind: 'webdav',
  latenessMs: combined.latenessMs,
  tried: 'real-server',
  turnOn: `Append ${APACHE_ADDITION} to the combined LogFormat.`,
  blindSpots: [UNCHECKED_USER, NO_PROPERTIES],
  recognises: (record) => isExtended(scanNcsa(record)?.tail ?? []),
  looksForeign: ({ text }) => !EPOCH_MILLIS.test(text.slice(-13)),
  open: combined.open,
};

/** `recognises` and `open` for a proxy that adds fields to the combined layout, and logs its messages among them. */
export function combinedVariant(
  ending: RegExp,
  isMessage: (record: LogRecord) => boolean,
): Pick<Format, 'recognises' | 'open'> {
  const recognises = (record: LogRecord): boolean => ending.test(record.text) && scanNcsa(record) !== undefined;
  return {
    recognises,
    open(context, saved) {
      const parser = combined.open(context, saved);
      return {
        parse(record) {
          if (ending.test(record.text)) return parser.parse(record);
          return isMessage(record) ? 'server-message' : undefined;
        },
        save: () => parser.save?.(),
      };
    },
  };
}
