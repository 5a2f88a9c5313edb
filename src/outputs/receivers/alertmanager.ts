import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { defang, markupSafeJson } from '../../../model/escape.js';
import { DAY_MS, HOUR_MS, SECOND_MS, toIso } from '../../../model/time.js';
import { httpOutputShape, textSchema, urlSchema } from '../config.js';
import { type HttpReply, httpSender, withPath } from '../http-sender.js';
import { healthDataOf, incidentDataOf, isEnding, isNotice, type Message, storesOf, subjectIdOf } from '../message.js';
import { type DeliveryResult, type Output, type OutputContext, SENT } from '../output.js';
import { briefingOf, briefingText } from '../payloads/briefing.js';
import { pivotLines } from '../payloads/pivots.js';

/** Alertmanager labels that spoor sets itself. */
const OWN_LABELS = ['alertname', 'severity', 'store', 'incident', 'problem', 'alert'];

export const alertmanagerOutputSchema = z.strictObject({
  alertmanager: urlSchema.describe("Alertmanager's address, such as http://alertmanager:9093."),
  labels: z
    .record(
      z
        .string()
        .regex(/^[A-Za-z_]\w*$/, 'expected a label name of letters, digits and "_"')
        .refine((label) => !OWN_LABELS.includes(label), 'spoor sets this label itself'),
      textSchema,
    )
    .optional()
    .describe('Added to each alert.'),
  ...httpOutputShape,
});

/** Alertmanager resolves an alert at `endsAt`. That is set far ahead, so that an outage of spoor resolves nothing. */
const LIFE_MS = DAY_MS;
const NOTICE_LIFE_MS = HOUR_MS;
const MAX_ALERTS_A_REQUEST = 64;
/** The Date header has whole seconds, so it cannot show a smaller difference between the clocks. */
const DATE_MARGIN_MS = 2 * SECOND_MS;

function labelsOf(message: Message): object {
  const [store] = storesOf(message).map(defang);
  const about = incidentDataOf(message)
    ? {
        alertname: 'SpoorIncident',
        incident: subjectIdOf(message),
        ...(message.data.drill !== undefined && { drill: 'true' }),
      }
    : { alertname: 'SpoorHealth', problem: healthDataOf(message).problem, alert: subjectIdOf(message) };
  return { ...about, severity: message.data.severity, store };
}

/** These change as an incident grows, so they cannot be labels. */
function pivotAnnotations(message: Message): object {
  const lists = Object.entries(pivotLines(incidentDataOf(message) ?? {}));
  return Object.fromEntries(lists.map(([name, lines]) => [name, lines.join('\n')]));
}

/** Keeps one alert firing for each open subject. Alertmanager holds alerts only in memory, so they are refreshed. */
export function alertmanagerOutput(
  config: z.output<typeof alertmanagerOutputSchema>,
  { publicUrl }: OutputContext,
): Output {
  const post = httpSender(withPath(config.alertmanager, '/api/v2/alerts'), config);

  /** Alertmanager ignores an end in its own future. If its answer shows that we sent one, we repeat it by its clock. */
  async function postAlerts(alertsAt: (now: number) => object[], signal: AbortSignal): Promise<DeliveryResult> {
    const now = Date.now() - DATE_MARGIN_MS;
    let theirNow = now;
    const interpret = ({ headers }: HttpReply): undefined => {
      theirNow = Date.parse(headers.date ?? '');
    };
    const delivery = await post({ body: markupSafeJson(alertsAt(now)), interpret }, signal);
    const isAhead = delivery.result === 'sent' && theirNow < now;
    return isAhead ? post({ body: markupSafeJson(alertsAt(theirNow)) }, signal) : delivery;
  }

  function alertOf(message: Message, now: number, lifeMs: number, identity = message): object {
    const briefing = briefingOf(message, publicUrl);
    return {
      labels: { ...config.labels, ...labelsOf(identity) },
      annotations: { summary: briefing.headline, description: briefingText(briefing), ...pivotAnnotations(message) },
      // A store's clock may be ahead of ours, and an alert that ends before it starts is refused.
      startsAt: toIso(Math.min(Date.parse(identity.timestamp), now)),
      endsAt: toIso(now + lifeMs),
      generatorURL: briefing.link?.url,
    };
  }

  function alertsOf(message: Message, previous: Message | undefined, now: number): object[] {
    if (isEnding(message)) return [alertOf(message, now, 0, previous)];
    if (isNotice(message)) return [alertOf(message, now, NOTICE_LIFE_MS)];
    // Labels are an alert's identity, so one with a new severity is another alert, and the old one must be ended.
    const isReplaced = previous && !isDeepStrictEqual(labelsOf(previous), labelsOf(message));
    return [alertOf(message, now, LIFE_MS), ...(isReplaced ? [alertOf(message, now, 0, previous)] : [])];
  }

  return {
    keepsState: true,
    send: (message, signal, previous) => postAlerts((now) => alertsOf(message, previous, now), signal),
    async refresh(open, signal) {
      for (let from = 0; from < open.length; from += MAX_ALERTS_A_REQUEST) {
        const messages = open.slice(from, from + MAX_ALERTS_A_REQUEST);
        const delivery = await postAlerts((now) => messages.map((each) => alertOf(each, now, LIFE_MS)), signal);
        if (delivery.result !== 'sent') return delivery;
      }
      return SENT;
    },
    probe: (signal) => postAlerts(() => [], signal),
  };
}
