/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What is said about an entry of the timeline: in a line, in a tooltip, and in full. */
/* global report, make, stateName, chainList, callersOf, isWait, isAsleep, bounded, exactly, counted,
   routeText, threadName, offsetText, commandLine */
/* exported entryLine, entryTooltip, entryDetails */

const ENDINGS = {
  'wakeup': 'a wake-up',
  'switch-in': 'the switch-in',
  'next-event': 'the thread’s next event, as its true end was not recorded',
  'end': 'the end of the evidence',
};

function clockText(recording, time) {
  const digits = String(BigInt(report.timeline.origins[recording]) + BigInt(time)).padStart(10, '0');

  return `${digits.slice(0, -9)}.${digits.slice(-9)}`;
}

function entryOf({ row: { track }, index }) {
  return { span: track.spanOf(index), start: track.start[index],
    length: track.end[index] - track.start[index] };
}

function entryTitle({ span, length }) {
  return [stateName(span.state), ' ', make('b', bounded(length, span.bounds)),
    span.merged && ` in ${counted(span.merged, 'merged span')}`];
}

function entryLine(picked) {
  const entry = entryOf(picked);
  const { comm, tid, syscall } = entry.span;

  return [tid > 0 && make('span.name', threadName(comm, tid)), tid > 0 && ': ', ...entryTitle(entry),
    syscall && ` in ${syscall}`];
}

function entryTooltip(picked) {
  const { chain, waker } = entryOf(picked).span;

  return [make('div', ...entryLine(picked)), chain && make('div.name.faint', callersOf(chain)),
    waker && make('div', `Woken by ${waker}`)];
}

function factList(facts) {
  return make('dl', ...facts.filter(([, value]) => value)
    .flatMap(([name, value]) => [make('dt', name), make('dd', value)]));
}

/** `tools` go below the facts. */
function entryDetails(picked, ...tools) {
  const entry = entryOf(picked);
  const { span, start, length } = entry;
  const isWhole = isWait(span.state) && !span.merged;

  return [
    make('h3', ...entryTitle(entry)),
    factList([
      ['Thread', span.tid > 0 && threadName(span.comm, span.tid)],
      ['Start', `${offsetText(start)} s, at ${clockText(picked.row.recording, start)}`],
      ['Length', exactly(length, span.bounds)],
      ['Where', span.chain && make('span.name', callersOf(span.chain))],
      ['Syscall', span.syscall],
      ['On', span.target],
      ['Ended by', isWhole && ENDINGS[span.ending]],
      ['Waker', span.waker || (isWhole && isAsleep(span.state) && !picked.row.isPath && 'not recorded')],
      ['Woken from', span.wakerChain && make('span.name', callersOf(span.wakerChain))],
      ['Holds up', routeText(span.via || '')],
    ]),
    ...tools,
    span.merged && make('p.faint', 'The page had no room for more than the state. For the selection, ',
      make('code', 'waitreport waits'), ' lists each wait. ', commandLine('waits')),
    isWhole && make('h3', 'Call chain'),
    isWhole && (span.chain ? chainList(span.chain) : make('p.faint', 'None was recorded.')),
    span.wakerChain && make('h3', 'The waker’s call chain'),
    span.wakerChain && chainList(span.wakerChain),
  ];
}
