/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What is said about an item of the timeline: in a line, in a tooltip, and in full. */
/* global make, stateName, chainList, callersOf, isAsleep, duration, bounded, exactly, percent,
   counted, routeText */
/* exported itemLine, itemTooltip, itemDetails, threadName, offsetText */

const ENDINGS = {
  'wakeup': 'a wake-up',
  'switch-in': 'the switch-in',
  'next-event': 'the thread’s next event, as its true end was not recorded',
  'end': 'the end of the evidence',
};

function threadName(comm, tid) {
  return `${comm || '[unnamed]'} (tid ${tid})`;
}

/** In the form that --time takes. */
function offsetText(time) {
  return `${time < 0 ? '-' : '+'}${(Math.abs(time) / 1e9).toFixed(6)}`;
}

/** The origin is a string, as a clock's nanoseconds can have more digits than a number. */
function clockText(lane, time) {
  const digits = String(BigInt(lane.origin) + BigInt(time)).padStart(10, '0');

  return `${digits.slice(0, -9)}.${digits.slice(-9)}`;
}

function itemTitle({ span, start, end, count }) {
  return span ? [stateName(span.state), ' ', make('b', bounded(end - start, span.bounds))]
    : [make('b', counted(count, 'merged span')), ` in ${duration(end - start)}`];
}

function itemLine(lane, item) {
  const { span } = item;

  return [make('span.name', threadName(span ? span.comm : lane.comm, span ? span.tid : lane.tid)),
    ': ', ...itemTitle(item), span && span.syscall && ` in ${span.syscall}`];
}

function blendLines({ times, start, end, bounds }) {
  return times.map(([state, time]) => make('div', stateName(state),
    ` ${bounded(time, bounds)} `, make('span.faint', percent(time, end - start))));
}

function itemTooltip(lane, item) {
  const { span } = item;

  return [make('div', ...itemLine(lane, item)), ...(span ? [
    span.chain && make('div.name.faint', callersOf(span.chain)),
    span.waker && make('div', `Woken by ${span.waker}`),
  ] : blendLines(item))];
}

function factList(facts) {
  return make('dl', ...facts.filter(([, value]) => value)
    .flatMap(([name, value]) => [make('dt', name), make('dd', value)]));
}

/** `tools` are buttons to go with the facts. */
function itemDetails(lane, item, tools) {
  const { span, start, end } = item;
  const title = make('h3', ...itemTitle(item));
  const when = ['Start', `${offsetText(start)} s, at ${clockText(lane, start)}`];

  if (!span) {
    return [make('div', title, factList([when]), ...blendLines(item), tools),
      make('p.faint', 'Each was too short to keep apart. For a page that has them, add ',
        make('code', `--time ${offsetText(Math.max(start - 1e3, 0))},${offsetText(end + 1e3)}`))];
  }

  const isWait = span.state !== 'running' && span.state !== 'unknown';

  return [
    make('div', title, factList([
      ['Thread', threadName(span.comm, span.tid)],
      when,
      ['Length', exactly(end - start, span.bounds)],
      ['Where', span.chain && make('span.name', callersOf(span.chain))],
      ['Syscall', span.syscall],
      ['Ended by', isWait && !lane.is_path && ENDINGS[span.ending]],
      ['Waker', span.waker || (isAsleep(span.state) && 'not recorded')],
      ['Woken from', span.wakerChain && make('span.name', callersOf(span.wakerChain))],
      ['Holds up', routeText(span.via)],
    ]), tools),
    isWait && make('div', make('h3', 'Call chain'),
      span.chain ? chainList(span.chain) : make('p.faint', 'None was recorded.')),
    span.wakerChain && make('div', make('h3', 'The waker’s call chain'), chainList(span.wakerChain)),
  ];
}
