import { ellipsize } from '../../model/escape.js';
import type { Event } from '../../model/event.js';
import type { Action, FormatInfo, JsonObject } from '../../model/format.js';
import { memo } from '../../model/memo.js';
import { covers } from '../../model/path.js';
import { maskSecrets } from '../../model/secrets.js';
import { formDecoded } from '../formats/common/text.js';
import { FORMATS } from '../formats/index.js';
import type { FormatOptions } from './options.js';
import { TrustedProxies } from './proxies.js';
import type { RewriteRule } from './rules.js';
import { RunExtractor } from './run-option.js';
import { additionTo, isPrimary } from './secondary.js';

const MAX_PATH_CHARS = 4096;
const MAX_NAME_CHARS = 1024;
const MAX_AGENT_CHARS = 512;
const MAX_TEXT_CHARS = 2048;
const MAX_REMEMBERED_AGENTS = 2000;

/** Secrets are masked first, because a cut could leave half of one unrecognisable. */
function sanitised(text: string, maxChars: number): string {
  return ellipsize(maskSecrets(text), maxChars);
}

function sanitisedIfAny(text: string | undefined, maxChars: number): string | undefined {
  return text === undefined ? undefined : sanitised(text, maxChars);
}

const knownAgent = memo(MAX_REMEMBERED_AGENTS, (agent) => sanitised(agent, MAX_AGENT_CHARS));

/** User agents are cached: a log has few of them, and their spaces send each through the slow search for secrets. */
function agentOf(agent: string): string {
  return agent.length > MAX_AGENT_CHARS ? sanitised(agent, MAX_AGENT_CHARS) : knownAgent(agent);
}

/** A query is also masked before it is decoded, because a decoded `&` or space in a secret looks like its end. */
function textOf({ text, query }: Action): string | undefined {
  return text ?? (query === undefined ? undefined : formDecoded(maskSecrets(query)));
}

/** Turns a format's actions into events: it applies the options, masks secrets and limits the length of every text. */
export class EventBuilder {
  private readonly proxies: TrustedProxies | undefined;
  private readonly runs: RunExtractor | undefined;
  private readonly primary: FormatInfo | undefined;

  constructor(
    private readonly target: { store: string; storeIsDefault?: boolean },
    private readonly options: FormatOptions,
    private readonly rules: readonly RewriteRule[] = [],
  ) {
    this.proxies = options.trustedProxies?.length ? new TrustedProxies(options.trustedProxies) : undefined;
    this.runs = options.run && new RunExtractor(options.run);
    this.primary = FORMATS.find(({ name }) => name === options.secondaryTo);
  }

  /** Undefined for an action that the options leave out. */
  eventOf(
    logged: Action,
    source: string,
    line: number,
    format: FormatInfo | undefined,
    json?: JsonObject,
  ): Event | undefined {
    const action = this.applyOptions(logged, format);
    if (!action) return undefined;
    const { store, storeIsDefault } = this.target;
    const { forwardedFor } = action;
    const address = forwardedFor && this.proxies ? this.proxies.clientOf(action.address, forwardedFor) : action.address;
    // The fields are in the order in which the archive gives them, so that V8 has one shape for all events.
    const event: Event = {
      time: action.time,
      store: storeIsDefault && action.store !== undefined ? ellipsize(action.store, MAX_NAME_CHARS) : store,
      principal: sanitisedIfAny(action.principal, MAX_NAME_CHARS),
      unverified: action.unverified,
      credential: sanitisedIfAny(action.credential, MAX_NAME_CHARS),
      temporary: action.temporary,
      credentialTime: sanitisedIfAny(action.credentialTime, MAX_NAME_CHARS),
      session: sanitisedIfAny(action.session, MAX_NAME_CHARS),
      run: sanitisedIfAny(action.run, MAX_NAME_CHARS),
      runUnverified: action.runUnverified,
      address: address && ellipsize(address, MAX_NAME_CHARS),
      op: action.op,
      path: sanitised(action.path, MAX_PATH_CHARS),
      to: sanitisedIfAny(action.to, MAX_PATH_CHARS),
      outcome: action.outcome,
      bytes: action.bytes,
      pullThrough: action.pullThrough ?? this.isMirrored(action.to ?? action.path),
      space: sanitisedIfAny(action.space, MAX_PATH_CHARS),
      agent: action.agent && agentOf(action.agent),
      referer: sanitisedIfAny(action.referer, MAX_AGENT_CHARS),
      text: sanitisedIfAny(textOf(action), MAX_TEXT_CHARS),
      sharedId: sanitisedIfAny(action.sharedId, MAX_NAME_CHARS),
      source,
      line,
      timeUnsure: action.timeUnsure,
    };
    this.runs?.addRunTo(event, json);
    return event;
  }

  /** Why `eventOf` gave nothing for this action. */
  whyLeftOut(logged: Action): 'rule' | 'secondary' {
    const rule = this.rules.find((one) => one.matches(logged));
    return rule && !rule.applyTo(logged) ? 'rule' : 'secondary';
  }

  private applyOptions(logged: Action, format: FormatInfo | undefined): Action | undefined {
    const rule = this.rules.find((one) => one.matches(logged));
    let action = rule ? rule.applyTo(logged) : logged;
    if (action?.mayBeCacheFill && this.isMirrored(action.path)) action = { ...action, op: 'read' };
    const { primary } = this;
    return action && primary && !isPrimary(format?.name, this.options) ? additionTo(primary, action) : action;
  }

  private isMirrored(path: string): true | undefined {
    return this.options.pullThrough?.some((prefix) => covers(prefix, path)) || undefined;
  }
}
