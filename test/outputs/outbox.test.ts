import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { MAX_PENDING, MAX_REFUSALS, REFRESH_MS } from '../../src/outputs/delivery-queue.js';
import { failedDeliveriesIn, MAX_FAILED } from '../../src/outputs/failed.js';
import { DOWN, message, outputThat, REFUSED, SENT, start } from './outbox-rig.js';
import { alert, healthAlert } from './samples.js';

beforeEach(() => vi.useFakeTimers({ now: 0 }));
afterEach(() => vi.useRealTimers());

describe('the outbox', () => {
  it('sends nothing before its commit', async () => {
    const output = outputThat();
    (await start({ output })).outbox.stage([message('a')]);
    await vi.advanceTimersByTimeAsync(60_000);
    expect(output.attempts).toEqual([]);
  });

  it('sends in order, and a dead receiver delays no other', async () => {
    const live = outputThat();
    const { post, pending, outbox } = await start({ dead: outputThat(() => DOWN), live });
    await post([message('a'), message('b')]);
    expect(live.ids()).toEqual(['a', 'b']);
    expect(pending()).toEqual(['dead/a', 'dead/b']);
    expect(outbox.status().dead).toEqual({
      pending: 2,
      sent: 0,
      retried: 1,
      givenUp: 0,
      failed: 0,
      failing: 'HTTP 503',
    });
  });

  it('backs off up to 15 seconds', async () => {
    const output = outputThat(() => DOWN);
    await (await start({ output })).post([message('a')]);
    await vi.advanceTimersByTimeAsync(70_000);
    expect(output.attempts.map(([, at]) => at / 1000)).toEqual([0, 1, 3, 7, 15, 30, 45, 60]);
  });

  it('waits as long as the receiver asks, whatever else comes', async () => {
    const output = outputThat(() => ({ ...DOWN, afterMs: 30_000 }));
    const { post } = await start({ output });
    await post([message('a')]);
    await post([message('b')]);
    await vi.advanceTimersByTimeAsync(45_000);
    expect(output.attempts.map(([, at]) => at)).toEqual([0, 30_000]);
  });

  it('gives up on a message that is always refused, and goes on', async () => {
    const output = outputThat((id) => (id === 'a' ? REFUSED : SENT));
    const { post, outbox } = await start({ output });
    await post([message('a'), message('b')]);
    await vi.advanceTimersByTimeAsync(60_000);
    expect(output.ids()).toEqual([...Array(MAX_REFUSALS).fill('a'), 'b']);
    expect(outbox.status().output).toEqual({ pending: 0, sent: 1, retried: 4, givenUp: 1, failed: 1 });
  });

  it('sends what was pending after a restart, in order, and drops the queue of a removed output', async () => {
    const before = await start({ kept: outputThat(() => DOWN), removed: outputThat(() => DOWN) });
    await before.post([message('b'), message('a')]);
    await before.outbox.close(1000);

    const kept = outputThat();
    const { post, pending } = await start({ kept }, before.rows);
    await post([message('c')]);
    expect(kept.ids()).toEqual(['b', 'a', 'c']);
    expect(pending().length).toBe(0);
  });

  it('tries a corrected output at once', async () => {
    const { post, outbox } = await start({ hook: outputThat(() => DOWN) });
    await post([message('a')]);
    const corrected = outputThat();
    await outbox.configure(new Map([['hook', corrected]]));
    await vi.advanceTimersByTimeAsync(0);
    expect(corrected.ids()).toEqual(['a']);
  });

  it('gives up the least severe when it is full', async () => {
    const { post, pending } = await start({ dead: outputThat(() => DOWN) });
    const flood = Array.from({ length: MAX_PENDING }, (_, n) => message(`noise-${n}`));
    await post([message('first'), message('grave', 'critical'), ...flood]);
    expect(pending().length).toBe(MAX_PENDING);
    expect(pending().slice(0, 3)).toEqual(['dead/first', 'dead/grave', 'dead/noise-2']);
  });

  it("keeps to a receiver's rate limit", async () => {
    const output = { ...outputThat(), pauseMs: 1000 };
    await (await start({ output })).post([message('a'), message('b'), message('c')]);
    await vi.advanceTimersByTimeAsync(5000);
    expect(output.attempts.map(([, at]) => at)).toEqual([0, 1000, 2000]);
  });

  it('closes an output that is replaced, removed or done with', async () => {
    const [replaced, removed, last] = [1, 2, 3].map(() => ({ ...outputThat(), close: vi.fn() }));
    const { outbox } = await start({ kept: replaced, removed });
    await outbox.configure(new Map([['kept', last]]));
    expect(last.close).not.toHaveBeenCalled();
    await outbox.close(1000);
    for (const { close } of [replaced, removed, last]) expect(close).toHaveBeenCalledOnce();
  });
});

describe('what finally fails', () => {
  async function failing(messages, traits = {}) {
    const receiver = { answer: REFUSED };
    const hook = { ...outputThat(() => receiver.answer), retryForMs: 0, ...traits };
    const started = await start({ hook });
    await started.post(messages);
    receiver.answer = SENT;
    hook.attempts.length = 0;
    return { ...started, hook };
  }

  it('is given up after its time, so that the next can go', async () => {
    const output = { ...outputThat((id) => (id === 'a' ? DOWN : SENT)), retryForMs: 60_000 };
    const { post, outbox } = await start({ output });
    await post([message('a'), message('b')]);
    await vi.advanceTimersByTimeAsync(120_000);
    expect(output.attempts.at(-1)).toEqual(['b', 60_000]);
    expect(outbox.failed()).toMatchObject([{ alert: 'a', reason: 'HTTP 503' }]);
  });

  it('includes a message that its output cannot write, which stops nothing else', async () => {
    const output = outputThat((id) => (id === 'a' ? JSON.parse('') : SENT));
    const { post, outbox } = await start({ output });
    await post([message('a'), message('b')]);
    await vi.advanceTimersByTimeAsync(60_000);
    expect(output.ids().at(-1)).toBe('b');
    expect(outbox.failed()).toMatchObject([{ alert: 'a', reason: 'a fault in spoor' }]);
  });

  it('is shown from the saved rows, and can be sent again after a restart under the same id', async () => {
    const { rows, outbox } = await failing([alert(), healthAlert()]);
    expect(failedDeliveriesIn([...rows.values()].reverse())).toEqual(outbox.failed());
    expect(outbox.failed()[1]).toEqual({
      id: 'hook/inc_1_opened',
      output: 'hook',
      alert: 'inc_1_opened',
      type: 'incident.opened',
      subject: 'inc_1',
      severity: 'high',
      title: 'Message board at dav:/shared/',
      reason: 'HTTP 400',
      failedAt: '1970-01-01T00:00:00.000Z',
    });

    const hook = outputThat();
    const after = await start({ hook }, rows);
    const resent = await after.outbox.resend(['inc_1_opened', 'hook/other']);
    expect(resent).toMatchObject({ queued: ['hook/inc_1_opened'], unknown: ['hook/other'] });
    expect(await after.outbox.discard('all')).toEqual(['hook/hlt_1']);
    await vi.advanceTimersByTimeAsync(0);
    expect(hook.ids()).toEqual(['inc_1_opened']);
    expect(failedDeliveriesIn([...rows.values()])).toEqual([]);
  });

  it('does not reopen a page that was resolved since', async () => {
    const { post, outbox, hook } = await failing([alert(), healthAlert()], { keepsState: true });
    await post([alert('resolved')]);
    expect(await outbox.resend('all')).toMatchObject({ queued: ['hook/hlt_1'], superseded: ['hook/inc_1_opened'] });
    await vi.advanceTimersByTimeAsync(0);
    expect(hook.ids()).toEqual(['inc_1_resolved', 'hlt_1']);
  });

  it.each([
    ['an opening after its resolution', alert(), alert('resolved')],
    ['an escalation after its resolution', alert('escalated'), alert('resolved')],
    ['a resolution after a return', alert('resolved'), alert('returned')],
    ['a health problem after its recovery', healthAlert(), healthAlert('recovered')],
  ])('never sends %s, whatever the receiver, also after a restart', async (_case, old, newer) => {
    const before = await failing([old]);
    await before.post([newer]);
    const hook = outputThat();
    const { outbox } = await start({ hook }, before.rows);
    expect(await outbox.resend('all')).toMatchObject({ queued: [], superseded: [`hook/${old.id}`] });
    await vi.advanceTimersByTimeAsync(0);
    expect(hook.ids()).toEqual([]);
  });

  it.each([
    [{}, 'all', ['inc_1_opened', 'inc_1_resolved']],
    [{}, ['inc_1_opened'], []],
    [{ keepsState: true }, 'all', ['inc_1_resolved']],
  ])('with a failed opening and ending, gives the receiver %j on a resend of %j: %j', async (kind, choice, sent) => {
    const { outbox, hook } = await failing([alert(), alert('resolved')], kind);
    await outbox.resend(choice);
    await vi.advanceTimersByTimeAsync(0);
    expect(hook.ids()).toEqual(sent);
  });

  it('keeps a resent opening ahead of a resolution that is committed together with it', async () => {
    const { outbox, hook } = await failing([alert()]);
    const resent = outbox.resend('all');
    outbox.stage([alert('resolved')]).release();
    await resent;
    await vi.advanceTimersByTimeAsync(0);
    expect(hook.ids()).toEqual(['inc_1_opened', 'inc_1_resolved']);
  });

  it('does not resolve a page that was opened since', async () => {
    const { post, outbox } = await failing([alert(), alert('resolved')], { keepsState: true });
    await post([alert('returned')]);
    expect((await outbox.resend('all')).queued).toEqual([]);
  });

  it('includes what was pending for a removed output, which waits for its name to come back', async () => {
    const { post, outbox } = await start({ hook: outputThat(() => DOWN) });
    await post([alert()]);
    await outbox.configure(new Map());
    expect((await outbox.resend('all')).noOutput).toEqual(['hook/inc_1_opened']);
    await outbox.configure(new Map([['hook', { ...outputThat(), keepsState: true }]]));
    expect((await outbox.resend('all')).queued).toEqual(['hook/inc_1_opened']);
  });

  it('has a bound, within which minor alerts evict no severe one', async () => {
    const noise = Array.from({ length: MAX_FAILED }, (_, n) => message(`noise-${n}`));
    const { rows } = await failing([message('grave', 'critical'), ...noise]);
    const failed = failedDeliveriesIn([...rows.values()]).map(({ alert }) => alert);
    expect(failed).toHaveLength(MAX_FAILED);
    expect(failed.slice(-2)).toEqual(['noise-1', 'grave']);
  });
});

describe('a route', () => {
  const elsewhere = { places: [{ store: 'dav' }, { store: 'git' }] };

  it.each([
    [{ severity: 'high' }, alert(), true],
    [{ severity: 'critical' }, alert(), false],
    [{ stores: ['git'] }, alert(), false],
    [{ stores: ['git'] }, alert('opened', elsewhere), true],
    [{ detectors: ['fan-out', 'marker'] }, alert(), true],
    [{ detectors: ['fan-out'], stores: ['dav'] }, alert(), false],
    [{ historical: false }, alert('opened', { historical: true }), false],
    [{ historical: false }, alert(), true],
    [{ incidents: false }, alert(), false],
    [{ incidents: false }, healthAlert(), true],
    [{ stores: ['dav'] }, healthAlert(), true],
    [{ stores: ['git'] }, healthAlert(), false],
    [{ detectors: ['marker'] }, healthAlert(), false],
    [{ severity: 'high' }, healthAlert(), false],
    [{ severity: 'high', health: true }, healthAlert(), true],
    [{ health: false }, healthAlert(), false],
  ])('%j chooses rightly (%#)', async (route, sent, isChosen) => {
    const output = { ...outputThat(), route };
    await (await start({ output })).post([sent]);
    expect(output.ids()).toEqual(isChosen ? [sent.id] : []);
  });

  it('sends an ending only to outputs that got the opening, across a restart and a change of routes', async () => {
    const routed = (severity) => ({ ...outputThat(), route: { severity } });
    const before = await start({ alerted: routed('medium'), unalerted: routed('critical') });
    await before.post([alert(), healthAlert()]);
    await before.outbox.close(1000);

    const [alerted, unalerted] = [routed('critical'), routed('info')];
    const { post, rows } = await start({ alerted, unalerted }, before.rows);
    await post([alert('resolved'), healthAlert('recovered')]);
    expect([alerted.ids(), unalerted.ids()]).toEqual([['inc_1_resolved', 'hlt_1-end'], []]);
    expect(rows.size).toBe(0);
  });
});

describe('a receiver that forgets', () => {
  function forgetful(answer = undefined) {
    const output = outputThat(answer);
    const refresh = vi.fn(async () => SENT);
    const refreshed = () => refresh.mock.calls.map(([open]) => open.map(({ id }) => id));
    return { send: vi.fn(output.send), refresh, refreshed, retryForMs: 0 };
  }

  it('is reminded each minute of what is open, and at once after a restart', async () => {
    const first = forgetful();
    const before = await start({ manager: first });
    await before.post([alert(), healthAlert(), alert('escalated'), healthAlert('recovered')]);
    await vi.advanceTimersByTimeAsync(2 * REFRESH_MS);
    expect(first.refreshed()).toEqual([['inc_1_escalated'], ['inc_1_escalated']]);
    await before.outbox.close(1000);

    const second = forgetful();
    await (await start({ manager: second }, before.rows)).post([alert('resolved')]);
    await vi.advanceTimersByTimeAsync(2 * REFRESH_MS);
    expect(second.refreshed()).toEqual([['inc_1_escalated']]);
    expect(second.send.mock.calls[0][2].id).toBe('inc_1_escalated');
  });

  it('is not reminded of a subject that ended while it was out of the config', async () => {
    const manager = forgetful();
    const { post, outbox } = await start({ manager });
    await post([alert(), healthAlert()]);
    await outbox.configure(new Map());
    await post([alert('resolved')]);
    await outbox.configure(new Map([['manager', manager]]));
    expect(manager.refreshed()).toEqual([['hlt_1']]);
  });

  it('is not reminded of a notice, or of a subject whose ending failed', async () => {
    const manager = forgetful((id) => (id.endsWith('resolved') ? REFUSED : SENT));
    await (await start({ manager })).post([alert(), alert('resolved'), healthAlert('rebuilt')]);
    await vi.advanceTimersByTimeAsync(2 * REFRESH_MS);
    expect(manager.refreshed()).toEqual([]);
  });
});
