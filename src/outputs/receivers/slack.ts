import { z } from 'zod';
import { ellipsize, markupSafeJson } from '../../../model/escape.js';
import { SECOND_MS } from '../../../model/time.js';
import { httpOutputShape, oneOrMany, urlSchema } from '../config.js';
import { httpSender } from '../http-sender.js';
import { isDigest, isEnding, isQuietDrill } from '../message.js';
import { type Output, type OutputContext, SENT } from '../output.js';
import { type Briefing, briefingOf, sectionText } from '../payloads/briefing.js';

export const slackOutputSchema = z.strictObject({
  slack: urlSchema.describe('The URL of a Slack incoming webhook. It is kept out of logs.'),
  mention: oneOrMany(
    z
      .string()
      .regex(/^(?:here|channel|[SUW][A-Z0-9]{6,20})$/, 'expected here, channel, or the id of a member or group'),
  )
    .optional()
    .describe('Whom each alert mentions, unless it is an ending or a digest or a drill that does not page.'),
  ...httpOutputShape,
});

const MAX_HEADER_CHARS = 150;
const MAX_SECTION_CHARS = 3000;
const PAUSE_MS = SECOND_MS;
/** A working webhook answers an empty message with one of these errors, so a probe counts them as success. */
const NOTHING_TO_POST = /^(?:no_text|invalid_payload|missing_text)/;

const escaped = (text: string): string => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
/** Any text that may come from a log goes in a plain_text object, which Slack does not parse. */
const plain = (text: string, maxChars: number): object => ({
  type: 'plain_text',
  text: ellipsize(text, maxChars),
  emoji: false,
});
const markup = (text: string): object => ({ type: 'section', text: { type: 'mrkdwn', text, verbatim: true } });

function mentionOf(whom: string): string {
  if (whom === 'here' || whom === 'channel') return `<!${whom}>`;
  return whom.startsWith('S') ? `<!subteam^${whom}>` : `<@${whom}>`;
}

function payloadOf({ headline, sections, link, footer }: Briefing, mentions: string[]): object {
  const call = [...mentions.map(mentionOf), ...(link ? [`*<${escaped(link.url)}|${link.text}>*`] : [])].join(' ');
  return {
    // Shown in notifications, in place of the blocks.
    text: escaped(headline),
    mrkdwn: false,
    unfurl_links: false,
    unfurl_media: false,
    blocks: [
      { type: 'header', text: plain(headline, MAX_HEADER_CHARS) },
      ...(call ? [markup(call)] : []),
      ...sections.flatMap((section) => [
        markup(`*${section.heading}*`),
        { type: 'section', text: plain(sectionText(section), MAX_SECTION_CHARS) },
      ]),
      { type: 'context', elements: [plain(footer, MAX_SECTION_CHARS)] },
    ],
  };
}

export function slackOutput(config: z.output<typeof slackOutputSchema>, { publicUrl }: OutputContext): Output {
  const post = httpSender(new URL(config.slack), config);
  return {
    pauseMs: PAUSE_MS,
    send(message, signal) {
      const mentions = isEnding(message) || isDigest(message) || isQuietDrill(message) ? [] : (config.mention ?? []);
      return post({ body: markupSafeJson(payloadOf(briefingOf(message, publicUrl), mentions)) }, signal);
    },
    probe: (signal) =>
      post({ body: '{}', interpret: ({ text }) => (NOTHING_TO_POST.test(text) ? SENT : undefined) }, signal),
  };
}
