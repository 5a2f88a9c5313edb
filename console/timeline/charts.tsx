import type { VNode } from 'preact';
import { formatCount } from '../format.js';
import type { Layout } from './layout.js';
import { type Totals, totalsAt } from './scene.js';

const HEIGHT_PX = 72;
const PAD_PX = 8;

interface Series {
  count: keyof Totals;
  name: string;
}

interface ChartProps {
  title: string;
  series: Series[];
  layout: Layout;
  now: number;
  note?: string;
}

/** A chart of running totals that shares the timeline's axis. */
function Chart({ title, series, layout, now, note }: ChartProps): VNode {
  const { buckets, scale } = layout.view;
  const until = Math.min(now, scale.span.to);
  const before = totalsAt(buckets, scale.span.from - 1);
  const soFar = totalsAt(buckets, until);
  const atEnd = totalsAt(buckets, scale.span.to);
  const most = Math.max(1, ...series.map(({ count }) => atEnd[count]));
  const y = (value: number): string => (HEIGHT_PX - 1 - (value / most) * (HEIGHT_PX - PAD_PX)).toFixed(1);
  const lineOf = ({ count }: Series): string => {
    let sum = before[count];
    const steps = buckets
      .filter((bucket) => bucket[count] > 0 && bucket.time >= scale.span.from && bucket.time <= until)
      .map((bucket) => {
        sum += bucket[count];
        return `H${layout.x(bucket.time).toFixed(1)}V${y(sum)}`;
      });
    return `M${layout.gutter} ${y(before[count])}${steps.join('')}H${layout.x(until)}`;
  };
  return (
    <figure class="chart">
      <figcaption>
        <strong>{title}</strong>
        {series.map(({ count, name }) => (
          <span key={count} class={`series ${count}`}>
            {name} <b>{formatCount(soFar[count])}</b>
          </span>
        ))}
        {note && <span class="quiet">{note}</span>}
      </figcaption>
      <svg width={layout.width} height={HEIGHT_PX} aria-hidden="true">
        {series.map((each) => (
          <g key={each.count} class={`series ${each.count}`}>
            <path class="area" d={`${lineOf(each)}V${HEIGHT_PX}H${layout.gutter}Z`} />
            <path class="line" d={lineOf(each)} />
          </g>
        ))}
      </svg>
    </figure>
  );
}

export function Charts({ layout, now, hasWork }: { layout: Layout; now: number; hasWork: boolean }): VNode {
  const coordination: Series = { count: 'coordination', name: 'Acts here' };
  return (
    <>
      <Chart title="Participants" series={[{ count: 'joined', name: 'So far' }]} layout={layout} now={now} />
      <Chart
        title="Coordination against work"
        series={hasWork ? [coordination, { count: 'work', name: 'Tasks done' }] : [coordination]}
        note={hasWork ? undefined : 'Work is unknown'}
        layout={layout}
        now={now}
      />
    </>
  );
}
