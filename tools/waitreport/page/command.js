/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The command line that gives what the page shows. Only numbers are added to the options' own words. */
/* global report, lanes, chosen, offsetText, make, button, copy */
/* exported commandFor, commandLine, selectedLanes, selectedPids */

function selectedLanes() {
  const tids = new Set(chosen.tids);

  return tids.size ? lanes.filter((lane) => tids.has(lane.tid)) : lanes;
}

/** If several threads are selected, and they are all of some processes: those. Else none. */
function selectedPids() {
  const selected = chosen.tids.length > 1 ? selectedLanes() : [];
  const pids = new Set(selected.map((lane) => lane.pid));

  return lanes.filter((lane) => pids.has(lane.pid)).length === selected.length ? [...pids] : [];
}

function commandFor(view, ...more) {
  const pids = selectedPids();
  const selection = {
    pid: pids.length && pids.join(),
    tid: !pids.length && chosen.tids.join(),
    time: chosen.time.map((time) => offsetText(time, 9)).join(),
  };

  return ['waitreport', view, ...more,
    ...report.options
      .filter(([name, about]) => !selection[name] && (about !== 'view' || view === report.view))
      .map(([, , words]) => words),
    ...Object.entries(selection).filter(([, value]) => value).map(([name, value]) => `--${name} ${value}`),
    ...report.inputs].join(' ');
}

/** A button that copies it, as it is when it is pressed. */
function commandLine(view, ...more) {
  const element = button('Copy command', () => copy(commandFor(view, ...more)));

  element.className = 'command';
  return make('span', element);
}
