import { defang, ellipsize } from '../../../model/escape.js';
import { hopInWords } from '../../../model/hop-wording.js';
import { accountsInWords, runInWords } from '../../../model/pivot-wording.js';
import { counted, formatSpan, listed } from '../../../model/wording.js';
import { readableTime } from '../../util/text-page.js';
import { digestBriefing } from '../digest.js';
import {
  consoleUrlOf,
  healthDataOf,
  type IncidentData,
  incidentDataOf,
  isDigest,
  isEnding,
  isNotice,
  type Message,
  subjectIdOf,
} from '../message.js';
import { attackIdsOf } from './attack.js';
import { healthAdvice, meaningOf } from './explanations.js';
import { evidenceLine } from './pivots.js';

const MAX_LINE_CHARS = 400;
const MAX_NAME_CHARS = 60;
const MAX_PLACE_CHARS = 200;
const MAX_ACTORS = 4;
const MAX_PLACES = 3;
const MAX_REASONS = 4;
const MAX_STEPS = 7;
const MAX_HOPS = 3;
const MAX_PIVOTS = 6;
const ABOUT = 'spoor watches shared stores for AI-agent runs that pass each other messages';
const HEADLINE_SUFFIXES: Partial<Record<string, string>> = {
  'incident.escalated': ', escalated',
  'incident.returned': ', returned',
};

export interface BriefingSection {
  /** Never holds text from a log. */
  heading: string;
  lines: string[];
}

/**
 * An alert in words, for someone who has never heard of spoor: what happened, how sure we are and what to do. Its size
 * is bounded, text from logs is defanged, and no line begins with such text.
 */
export interface Briefing {
  headline: string;
  sections: BriefingSection[];
  link?: { url: string; text: string };
  footer: string;
}

type Draft = Pick<Briefing, 'headline' | 'sections'>;

const bulleted = (line: string): string => `• ${line}`;
const numbered = (line: string, index: number): string => `${index + 1}. ${line}`;

function whereOf({ places }: IncidentData): string[] {
  // The first place and the latest ones: where it began, and where it is now.
  const shown = places.length > MAX_PLACES ? places.toSpliced(1, places.length - MAX_PLACES) : places;
  const lines = shown.map(({ store, prefix, tornDownAt }) => {
    const end = tornDownAt ? ` (torn down ${readableTime(tornDownAt)})` : '';
    return `Where: ${ellipsize(prefix, MAX_PLACE_CHARS)} in the store ${store}${end}`;
  });
  return places.length > shown.length
    ? [...lines, `And ${counted(places.length - shown.length, 'more place')}.`]
    : lines;
}

function searchTermsOf(incident: IncidentData): string[] {
  const { addresses = [], credentials = [], runs = [] } = incident;
  const lists = { Addresses: addresses, Accounts: accountsInWords(incident), 'Credential fingerprints': credentials };
  return [
    ...Object.entries(lists).flatMap(([name, values]) =>
      values.length > 0 ? `${name}: ${listed(values, MAX_PIVOTS)}` : [],
    ),
    ...runs.slice(0, MAX_ACTORS).map((run) => `Run: ${runInWords(run)}`),
  ];
}

function ofOpenIncident(incident: IncidentData, type: string): Draft {
  const { severity, title, actors, since, lastAt, confidence, examples, chain = [] } = incident;
  const names = actors.map((actor) => ellipsize(actor, MAX_NAME_CHARS));
  const age = incident.historical ? ' It was already in the log when spoor first read it, and may be over.' : '';
  const what = [
    meaningOf(incident, type),
    ...whereOf(incident),
    `Who: ${counted(actors.length, 'actor')} (${listed(names, MAX_ACTORS)})`,
    `When: from ${readableTime(since)}, for ${formatSpan(Date.parse(lastAt) - Date.parse(since))} so far.${age}`,
    ...chain.slice(-MAX_HOPS).map((hop, index) => `Step ${index + 1}: ${hopInWords(hop)}`),
    ...examples.map((example) => `Example: “${example}”`),
  ];
  const why = [
    `Confidence is ${confidence.level}. ${confidence.why}`,
    ...incident.reasons.slice(0, MAX_REASONS).map(bulleted),
    ...incident.innocent.slice(0, 1).map((line) => `An innocent explanation to rule out: ${line}`),
  ];
  return {
    headline: `${severity.toUpperCase()}${HEADLINE_SUFFIXES[type] ?? ''}: ${title} (${counted(actors.length, 'actor')})`,
    sections: [
      { heading: 'What happened', lines: what },
      { heading: 'How sure we are', lines: why },
      { heading: 'What to do', lines: incident.nextSteps.slice(0, MAX_STEPS).map(numbered) },
      { heading: 'What to search for', lines: searchTermsOf(incident) },
      { heading: 'Evidence', lines: incident.evidence?.map(evidenceLine) ?? [] },
    ],
  };
}

function ofResolvedIncident({ title, resolution, mergedInto }: IncidentData): Draft {
  const how = resolution?.benign ? 'Marked as benign' : 'Resolved';
  const lines = [
    resolution ? `${how} by ${resolution.by} at ${readableTime(resolution.at)}.` : 'This incident is closed.',
    ...(resolution?.note ? [`Note: ${resolution.note}`] : []),
    ...(mergedInto ? [`It had become part of ${mergedInto}.`] : []),
  ];
  return { headline: `RESOLVED: ${title}`, sections: [{ heading: 'What happened', lines }] };
}

function ofHealth(message: Message): Draft {
  const { summary, problem } = healthDataOf(message);
  const what = { heading: 'What happened', lines: [summary] };
  if (isEnding(message)) return { headline: `RECOVERED: ${summary}`, sections: [what] };
  if (!isNotice(message)) what.lines.push('Until this ends, spoor may miss incidents or tell of them late.');
  return {
    headline: `HEALTH: ${summary}`,
    sections: [what, { heading: 'What to do', lines: [healthAdvice(problem)] }],
  };
}

function draftOf(message: Message): Draft {
  const incident = incidentDataOf(message);
  if (!incident) return isDigest(message) ? digestBriefing(message) : ofHealth(message);
  return isEnding(message) ? ofResolvedIncident(incident) : ofOpenIncident(incident, message.type);
}

export function briefingOf(message: Message, publicUrl: string | undefined): Briefing {
  const safe = (line: string): string => ellipsize(defang(line), MAX_LINE_CHARS);
  const { headline, sections } = draftOf(message);
  const url = consoleUrlOf(message, publicUrl);
  const hasCommand = url === undefined && incidentDataOf(message) && !message.data.test;
  const reference = hasCommand ? `For the evidence, run: spoor incident ${subjectIdOf(message)}` : subjectIdOf(message);
  const attackIds = attackIdsOf(incidentDataOf(message)?.signs ?? []).join(', ');
  return {
    headline: safe(`${message.data.test ? 'TEST, ' : ''}${headline}`),
    sections: sections
      .filter(({ lines }) => lines.length > 0)
      .map(({ heading, lines }) => ({ heading, lines: lines.map(safe) })),
    link: url === undefined ? undefined : { url, text: 'Open in the spoor console' },
    footer: [reference, ...(attackIds ? [`ATT&CK ${attackIds}`] : []), ABOUT].join(' · '),
  };
}

export function sectionText({ lines }: BriefingSection): string {
  return lines.join('\n');
}

/** All but the headline, as plain text. */
export function briefingText({ sections, link, footer }: Briefing): string {
  const parts = sections.map((section) => `${section.heading}\n${sectionText(section)}`);
  return [...parts, ...(link ? [`${link.text}: ${link.url}`] : []), footer].join('\n\n');
}
