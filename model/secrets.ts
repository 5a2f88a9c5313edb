import { createHash } from 'node:crypto';

const FINGERPRINT_HEX_DIGITS = 12;

/** Tokens that their issuers mark. Bare base64 and hashes are left alone: in a name they are evidence. */
const TOKEN_SHAPES = [
  'gh[pousr]_[A-Za-z0-9]{30,255}',
  'github_pat_\\w{40,255}',
  'gl(?:pat|dt|rt|cbt|ptt|oas)-[\\w-]{20,255}',
  'npm_[A-Za-z0-9]{36,255}',
  'whsec_[A-Za-z0-9+/]{32,86}',
  'hooks\\.slack\\.com/services/T\\w{4,20}/B\\w{4,20}/\\w{20,64}',
  'pypi-AgE[\\w-]{50,1024}',
  'hf_[A-Za-z]{34}(?![A-Za-z0-9])',
  'dckr_pat_[\\w-]{24,255}',
  'xox[abeprs]-\\d[A-Za-z0-9-]{16,255}',
  'sk-ant-[a-z]{3,5}\\d\\d-[\\w-]{32,255}',
  'sk-[\\w-]{20,90}T3BlbkFJ[\\w-]{20,157}',
  '[sr]k_live_[A-Za-z0-9]{20,255}',
  'A[KS]IA[A-Z0-9]{16}(?![A-Za-z0-9])',
  'AIza[\\w-]{35}(?![\\w-])',
  'ya29\\.[\\w-]{30,2048}',
  'hv[sb]\\.[\\w-]{24,1024}',
  'AKCp[A-Za-z0-9]{60,255}',
  'cmVmdGtu[A-Za-z0-9]{50,255}',
  'eyJ[\\w-]{8,512}\\.eyJ[\\w-]{8,8192}\\.[\\w-]{0,2048}',
];
/** A word's start. A token may also follow an escape such as %20 or \x22, whose last digit would hide that start. */
const APART = '(?<=^|[^A-Za-z0-9]|(?:%|\\\\x)[0-9A-Fa-f]{2})';
/** These count only at a word's start, because a name such as `task-` and a long id would match too. */
const WEAK_SHAPES = ['sk-(?:proj|svcacct)-[\\w-]{32,255}', 'sk-[A-Za-z0-9]{32,255}', 'hf_[A-Za-z0-9]{34,255}'];
const TOKEN = new RegExp(`${APART}(?:${WEAK_SHAPES.join('|')})|${TOKEN_SHAPES.join('|')}`, 'g');

const PASSWORD = '(?:passw(?:or)?d(?:[-_]?confirm(?:ation)?|\\d)?|passphrase|(?<![a-z])(?:pwd|pass))';
const KEY_KIND =
  'api|access|secret|private|account|customer|auth|app|client|master|signing|encryption|licen[cs]e|subscription';
const SECRET_NAME =
  `(?:${PASSWORD}|token|secret|signature|credentials?|authorization|cookie|(?:${KEY_KIND})[-_]?key|` +
  'art-api|sess(?:ion)?[-_]?id|(?<![a-z])(?:sig|auth|jwt|otp|_state))';
/** Names of session cookies. Runs and folders are called that too, so only a long value is masked. */
const SESSION_NAME = '(?:session(?:[-_]?key)?|(?<![a-z])(?:sid|sess)|remember[-_]?me)';
/** What may stand between a name and its `=`, as in `user[password]=`. */
const BRACKETS = '(?:\\]|%5D)?(?:\\[\\]|%5B%5D)?';
/** Labels before a colon, as in a header. Fewer than above, since "token:" and "signature:" also begin plain notes. */
const SECRET_LABEL =
  '(?:passw(?:or)?d|passphrase|authorization|[-_](?:token|secret)|(?:api|secret|private|auth)[-_]?key|art-api)';
const SCHEME = '(?:Bearer|Basic|token|Negotiate|NTLM|OAuth|ApiKey|Splunk|SSWS) ';
const IN_SEGMENT = '/[^/?&]{0,255}';
const NOT_MASKED = '(?!\\[secret:)';
/** People put these in passwords. One ends the password only where the next `name=` begins. */
const PUNCTUATION = '[,;\'](?=[^\\s&"/])(?![\\w.-]{1,64}=)';

/**
 * Patterns for the value after `label`. `also` matches what a value may hold besides ordinary characters. In a path the
 * value ends with its segment, or a folder named token=x would hide every name below it.
 */
function valuesAfter(label: string, also = '[]'): RegExp[] {
  return [
    new RegExp(`(${label}(?<=${IN_SEGMENT}))${NOT_MASKED}((?:[^\\s&;,"'/]|${also})+)`, 'gi'),
    new RegExp(`(${label}(?<!${IN_SEGMENT}))${NOT_MASKED}((?:[^\\s&;,"']|${also})+)`, 'gi'),
  ];
}

/** Each pattern has two groups: the label, and the secret that follows it. */
const LABELLED_SECRETS = [
  new RegExp(`(cookie:(?: |(?=[\\w.-]{1,64}=)))${NOT_MASKED}([^"'\\n]+)`, 'gi'),
  new RegExp(`(${SECRET_LABEL}'?: ["']?(?:${SCHEME})?)(?!${SCHEME})${NOT_MASKED}([^\\s"']+)`, 'gi'),
  new RegExp(`(authorization:${SCHEME})${NOT_MASKED}([^\\s"']+)`, 'gi'),
  // A password may hold an @, and a token may stand where the user's name does.
  new RegExp(`(://[^\\s/:@]{0,256}:)${NOT_MASKED}([^\\s/@]{1,1024}(?:@[^\\s/@"']{1,256}){0,3})(?=@)`, 'g'),
  /(:\/\/)([\w.~%-]{20,1024})(?=@)/g,
  ...valuesAfter(`${PASSWORD}${BRACKETS}=`, PUNCTUATION),
  ...valuesAfter(`${SECRET_NAME}${BRACKETS}=`),
  ...valuesAfter(`${SECRET_LABEL}:(?!${SCHEME})`, PUNCTUATION),
  new RegExp(`((?:${SECRET_NAME}${BRACKETS}%3D|${SECRET_LABEL}%3A))${NOT_MASKED}([^\\s&;,"']+)`, 'gi'),
  new RegExp(`(${SESSION_NAME}(?:=|%3D))([\\w.%:+~-]{20,4096}={0,2})`, 'gi'),
  new RegExp(`(${SECRET_NAME}\\\\?" ?: ?\\[?\\\\?")${NOT_MASKED}([^"\\\\]+)`, 'gi'),
  /((?:[Bb]earer|BEARER|\bBasic) )((?=[A-Za-z]{0,64}[\d=_+/])[\w.~+/-]{12,}={0,2})/g,
  new RegExp(`(/-/(?:user|npm/v1/tokens)/token/)${NOT_MASKED}([^\\s"'?]+)`, 'g'),
  new RegExp(`(-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----)${NOT_MASKED}([^-]+)`, 'g'),
];

/** Cheap pre-checks. Every text with a secret matches them, and almost no other text does. */
const ANY_TOKEN = new RegExp([...WEAK_SHAPES, ...TOKEN_SHAPES].join('|'));
const ANY_SEPARATOR = /[=%": ]|\/token\//;
/** It looks for the separator first, and for a name only behind one, which takes a third of the time. */
const ANY_NAME = new RegExp(`[=:'[\\]%\\\\"](?<=[a-z]\\d?.)(?<=(?:${SECRET_NAME}|${SESSION_NAME}).)`, 'i');
const ANY_OTHER_LABEL = /:\/\/[^/]{0,1300}@|[Bb]earer |BEARER |Basic |\/token\/|PRIVATE KEY/;

const ENDS_IN_SECRET_NAME = new RegExp(`${SECRET_NAME}$`, 'i');
const IS_MASKED = /^\[secret:[0-9a-f]+\]$/;

/** A SHA-256 prefix by which a secret can be followed from place to place without being shown. */
export function fingerprint(secret: string): string {
  return createHash('sha256').update(secret).digest('hex').slice(0, FINGERPRINT_HEX_DIGITS);
}

function masked(secret: string): string {
  return `[secret:${fingerprint(secret)}]`;
}

export function maskTokens(text: string): string {
  return text.replace(TOKEN, masked);
}

export function maskLabelledSecrets(text: string): string {
  let result = text;
  for (const pattern of LABELLED_SECRETS) {
    result = result.replace(pattern, (_all, announcement: string, secret: string) => announcement + masked(secret));
  }
  return result;
}

function mayHaveLabel(text: string): boolean {
  return ANY_SEPARATOR.test(text) && (ANY_NAME.test(text) || ANY_OTHER_LABEL.test(text));
}

/** Replaces each secret by `[secret:FINGERPRINT]`. It takes linear time, and masking twice changes nothing more. */
export function maskSecrets(text: string): string {
  const result = ANY_TOKEN.test(text) ? maskTokens(text) : text;
  return mayHaveLabel(result) ? maskLabelledSecrets(result) : result;
}

/** As `maskSecrets`, for a value that stands apart from its name. Under a name such as `api_key`, all of it is masked. */
export function maskNamedValue(name: string, value: string): string {
  return ENDS_IN_SECRET_NAME.test(name) && !IS_MASKED.test(value) ? masked(value) : maskSecrets(value);
}
