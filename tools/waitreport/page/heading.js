/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What was recorded, where the time went, and what is unsure. */
/* global report, journals, kinds, lanes, byId, make, fill, paint, stateName, duration, bounded, exactly,
   percent, counted, plain, BOUNDS, chosen, choose, hasSelection, selectedLanes, eachSelected, threadName,
   offsetText, commandLine */
/* exported showHeading, refreshHeading, findingLine */

/** The headline has so many findings of each kind, and none below this percentage but the first. */
const MOST_FINDINGS = 3;
const LEAST_PERCENT = 2;

/** By state: [total, bounds]. */
function stateTimes() {
  if (!hasSelection()) {
    return report.summary.states;
  }

  const times = report.states.map(() => [0, 0]);

  eachSelected(journals.spans, (i, start, end) => {
    const kind = kinds[journals.spans.item[i]];

    times[kind.place][0] += end - start;
    times[kind.place][1] |= kind.bounds;
  });
  return times;
}

function showStates() {
  const states = stateTimes()
    .map(([total, bounds], index) => ({ name: report.states[index], total, bounds }))
    .filter((state) => state.total)
    .sort((a, b) => b.total - a.total);
  const whole = states.reduce((sum, state) => sum + state.total, 0);

  fill(byId('state-bar'));
  fill(byId('legend'));
  for (const { name, total, bounds } of states) {
    const part = paint(make('div'), name);
    const entry = make('span', stateName(name), ' ', make('b', bounded(total, bounds)), ' ',
      make('span.faint', percent(total, whole)));

    part.style.width = `${100 * total / whole}%`;
    entry.title = exactly(total, bounds);
    entry.setAttribute('role', 'listitem');
    byId('state-bar').append(part);
    byId('legend').append(entry);
  }
}

function showMessages() {
  const { waits, at_most: atMost, at_least: atLeast } = report.summary;
  const notes = [...report.notes];

  if (atMost || atLeast) {
    notes.unshift(`of ${counted(waits, 'wait')}, ${atMost} took at most (≤) and ${atLeast} ` +
      'at least (≥) the time shown; ~ marks sums of both');
  }
  if (report.chains_left_out) {
    notes.push(`to keep this file small, ${counted(report.chains_left_out, 'call chain')} are shown as ` +
      '[smaller chains]; the command has them all');
  }
  fill(byId('messages'),
    ...report.warnings.map((text) => make('p.warning', make('b', 'Warning: '), text)),
    notes.length && make('details',
      make('summary', `${counted(notes.length, 'note')} on this recording`),
      ...notes.map((text) => make('p', text))));
}

/** @param {Row} finding */
function findingLine({ kind, total_ns: total, percent: share, bound, sentence, details }) {
  const time = make('b', bounded(total, BOUNDS[bound]));

  time.title = exactly(total, BOUNDS[bound]);
  return make(`div.finding.${kind}`, make('span.share', share !== null && `${Math.round(share)}%`), time,
    make('div', make('div.name.sentence', sentence), details && make('div.name.faint', details)));
}

/** The first findings, which the command's `why` prints in the same words. */
function showVerdict({ lead, findings, parts }) {
  const headings = { meanwhile: 'Meanwhile, in the other threads:', requests: 'Requests:' };
  const lines = ['deadlock', 'upstream', 'main', 'meanwhile', 'requests'].flatMap((kind) => {
    const shown = findings.filter((finding) => finding.kind === kind).filter((finding, place) =>
      place < MOST_FINDINGS && (!place || finding.percent === null || finding.percent >= LEAST_PERCENT));

    return [shown.length && headings[kind] && make('p.faint', headings[kind]), ...shown.map(findingLine)];
  });

  fill(byId('verdict'), lead && make('p', make('b.name.lead', lead)), ...lines,
    parts.limit && make('p.limits', parts.limit));
}

function selectionText() {
  const [only] = chosen.tids.length === 1 ? selectedLanes() : [];
  const known = new Set(lanes.map((lane) => lane.tid));
  const unknown = chosen.tids.filter((tid) => !known.has(tid)).length;
  const [from, to] = chosen.time;

  return [
    only ? threadName(only.comm, only.tid)
      : chosen.tids.length ? counted(chosen.tids.length, 'thread') : 'All threads',
    unknown && `${unknown} not in this recording`,
    chosen.time.length ? `${duration(to - from)}, from ${offsetText(from)} to ${offsetText(to)}`
      : 'the whole recording',
  ].filter(Boolean).join(' · ');
}

/** `path` is what selectedPath() gives. */
function refreshHeading(path) {
  fill(byId('selected'), selectionText());
  byId('selection').classList.toggle('narrowed', hasSelection());
  byId('clear').disabled = !hasSelection();
  showStates();
  showVerdict(path);
}

function showHeading() {
  const { summary } = report;
  const filters = report.options.filter(([, about]) => about === 'filter').map(([, , words]) => words);

  document.title = `${plain(report.subject)} · waitreport`;
  fill(byId('subject'), report.subject);
  fill(byId('facts'), [
    duration(report.length) +
      (report.recordings > 1 ? ` in ${report.recordings} recordings` : ' recorded'),
    counted(summary.threads, 'thread'),
    counted(summary.waits, 'wait'),
    ...report.machine.split(', '),
    summary.repeats_removed && `${counted(summary.repeats_removed, 'repeat')} removed`,
    summary.lost && `${counted(summary.lost, 'record')} lost`,
    filters.length && `filtered with ${filters.join(' ')}`,
  ].filter(Boolean).join(' · '));
  byId('clear').addEventListener('click', () => choose({ tids: [], time: [], request: '', pick: '' }));
  byId('selection').append(commandLine(report.view));
  showMessages();
}
