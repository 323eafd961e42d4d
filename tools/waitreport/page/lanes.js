/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Paints the timeline's canvas. It covers only the lanes that are scrolled into view.
 *
 * A `view` has the `lanes`, the time `from` and `to`, the `selected` item with its lane, the
 * `dragged` range in pixels, and the `layout` that measure() gives.
 */
/* global report, byId, make, isOn, clamp, plain, bounded, itemAt, isAsleep */
/* exported measure, paintLanes, wakeupOf, laneOfThread, xOf */

/** In pixels. */
const NARROWEST_BAR = 1.5;
const NARROWEST_LABEL = 44;
const TICK_SPACING = 110;

/** Sizes and colours come from the style sheets, which a canvas cannot read itself. */
function measure() {
  const view = byId('lanes-view');
  const style = getComputedStyle(view);
  const probe = view.appendChild(make('i'));
  const resolve = (colour) => {
    probe.style.color = colour;
    return getComputedStyle(probe).color;
  };
  const colours = {};

  for (const name of ['ink', 'faint', 'rule', 'card', 'accent']) {
    colours[name] = resolve(`var(--${name})`);
  }
  for (const name of report.states) {
    // Most of a timeline is sleep, so that is what recedes.
    const strength = ['sleep', 'idle', 'waiting', 'unknown'].includes(name) ? 46 : 85;

    colours[name] = resolve(`color-mix(in srgb, var(--${name}) ${strength}%, var(--card))`);
  }
  probe.remove();
  byId('lanes').style.height = '0';
  return {
    colours,
    font: `11px ${style.getPropertyValue('--mono')}`,
    axis: parseFloat(style.getPropertyValue('--axis')),
    lane: parseFloat(style.getPropertyValue('--lane')),
    width: Math.max(1, byId('lanes').clientWidth),
    height: view.clientHeight,
  };
}

function xOf(view, time) {
  return (time - view.from) / (view.to - view.from) * view.layout.width;
}

function boxOf(view, item, index) {
  const { axis, lane, width } = view.layout;
  const left = Math.max(xOf(view, item.start), -2);

  return {
    left,
    width: Math.min(xOf(view, item.end), width + 2) - left,
    top: axis + index * lane - byId('lanes-view').scrollTop + 2,
    height: lane - 4,
  };
}

/** A thread id can be used again, so the time tells which life is meant. -1 if it has no lane. */
function laneOfThread(view, recording, tid, time) {
  const lives = view.lanesByThread.get(`${recording}:${tid}`) || [];
  const begun = lives.filter((index) => view.lanes[index].items[0].start <= time);

  return begun.length ? begun[begun.length - 1] : -1;
}

/** When an item's thread was woken, and the place of the waker's lane; or null. */
function wakeupOf(view, lane, { span, start, end }) {
  if (!span || span.wakerTid < 0) {
    return null;
  }

  const time = isAsleep(span.state) ? end : start;
  const index = laneOfThread(view, lane.recording, span.wakerTid, time);

  return index < 0 ? null : { time, index };
}

function tickText(time, step) {
  const [unit, size] = Math.abs(time) >= 1e9 ? ['s', 1e9] : Math.abs(time) >= 1e6 ? ['ms', 1e6]
    : ['µs', 1e3];

  return time ? `${(time / size).toFixed(clamp(Math.ceil(Math.log10(size / step) - 1e-9), 0, 9))} ${unit}`
    : '0';
}

function paintAxis(pen, view) {
  const { axis, colours, width, height } = view.layout;
  const least = Math.max(1, (view.to - view.from) * TICK_SPACING / width);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = [1, 2, 5, 10].map((factor) => factor * power).find((size) => size >= least);

  pen.fillStyle = colours.card;
  pen.fillRect(0, 0, width, axis);
  for (let tick = Math.ceil(view.from / step); tick * step <= view.to; tick++) {
    const x = Math.round(xOf(view, tick * step));
    const text = tickText(tick * step, step);

    pen.fillStyle = colours.rule;
    pen.fillRect(x, 4, 1, axis - 4);
    pen.globalCompositeOperation = 'destination-over';
    pen.fillRect(x, axis, 1, height);
    pen.globalCompositeOperation = 'source-over';
    pen.fillStyle = colours.faint;
    if (x + 5 + pen.measureText(text).width < width) {
      pen.fillText(text, x + 5, axis / 2);
    }
  }
}

function paintBar(pen, view, lane, item, box) {
  const { span } = item;

  pen.fillStyle = view.layout.colours[span.state];
  pen.fillRect(box.left, box.top, box.width - (box.width > 4 ? 0.5 : 0), box.height);
  if (box.width < NARROWEST_LABEL) {
    return;
  }

  const what = isAsleep(span.state) && span.syscall || span.state;
  const name = plain(lane.is_path ? span.comm : what);
  const length = bounded(item.end - item.start, span.bounds);
  const label = [lane.is_path && `${name}: ${what} ${length}`, `${name} ${length}`, name, length]
    .find((text) => text && pen.measureText(text).width + 8 < box.width);

  pen.fillStyle = view.layout.colours.ink;
  pen.fillText(label || '', Math.max(box.left, 0) + 4, box.top + box.height / 2 + 0.5);
}

/** `columns` has, for each column of pixels, the share of its time that is in each state. */
function spread(columns, item, box) {
  const length = item.end - item.start;
  const right = box.left + box.width;

  for (const [state, time] of item.times || [[item.span.state, length]]) {
    const place = report.states.indexOf(state);

    for (let x = Math.max(0, Math.floor(box.left)); x < right && length; x++) {
      columns[x * report.states.length + place] +=
        (Math.min(right, x + 1) - Math.max(box.left, x)) * time / length;
    }
  }
}

/** Each state gets its share of a column's height. Even the least is drawn, so that it is found. */
function paintColumns(pen, view, columns, { top, height }) {
  const count = report.states.length;

  for (let x = 0; x < view.layout.width; x++) {
    const shares = columns.subarray(x * count, (x + 1) * count);
    let y = top + height;

    shares.forEach((share, place) => {
      if (share) {
        const size = Math.min(Math.max(share * height, 2), y - top);

        y -= size;
        pen.fillStyle = view.layout.colours[report.states[place]];
        pen.fillRect(x, y, 1, size);
      }
    });
  }
}

function visibleItems(view, lane) {
  return lane.items.slice(itemAt(lane, view.from), itemAt(lane, view.to) + 1)
    .filter((item) => item.start < view.to);
}

function paintLane(pen, view, lane, index) {
  const columns = new Float32Array((view.layout.width + 3) * report.states.length);

  for (const item of visibleItems(view, lane)) {
    const box = boxOf(view, item, index);

    if (item.span && box.width >= NARROWEST_BAR) {
      paintBar(pen, view, lane, item, box);
    } else {
      spread(columns, item, box);
    }
  }
  paintColumns(pen, view, columns, boxOf(view, lane.items[0], index));
}

/** Fade all but a critical path, and join its parts from thread to thread. */
function paintPaths(pen, view) {
  const { colours, width, height } = view.layout;
  const veil = new Path2D();
  const line = new Path2D();

  veil.rect(0, 0, width, height);
  for (const [index, path] of view.lanes.entries()) {
    let joined = false;

    if (!path.is_path) {
      continue;
    }

    const own = boxOf(view, path.items[0], index);

    veil.rect(0, own.top, width, own.height);
    for (const item of visibleItems(view, path)) {
      const place = item.span ? laneOfThread(view, path.recording, item.span.tid, item.end) : -1;
      const box = boxOf(view, item, place);

      if (place >= 0) {
        veil.rect(box.left, box.top, box.width, box.height);
        line[joined ? 'lineTo' : 'moveTo'](box.left, box.top + box.height);
        line.lineTo(box.left + box.width, box.top + box.height);
      }
      joined = place >= 0;
    }
  }
  pen.globalAlpha = 0.65;
  pen.fillStyle = colours.card;
  pen.fill(veil, 'evenodd');
  pen.globalAlpha = 1;
  pen.lineWidth = 1.25;
  pen.stroke(line);
}

function paintSelection(pen, view) {
  const { index, item } = view.selected;
  const box = boxOf(view, item, index);
  const wakeup = wakeupOf(view, view.lanes[index], item);

  pen.lineWidth = 2;
  pen.strokeRect(box.left, box.top, Math.max(box.width, 1), box.height);
  if (!wakeup || wakeup.index === index) {
    return;
  }

  const x = xOf(view, wakeup.time);
  const from = boxOf(view, item, wakeup.index).top + box.height / 2;
  const down = wakeup.index < index ? 1 : -1;
  const tip = box.top + (down > 0 ? 0 : box.height);

  pen.fillStyle = view.layout.colours.ink;
  pen.fillRect(x - 1, from, 2, tip - from - 5 * down);
  pen.beginPath();
  pen.arc(x, from, 3.5, 0, 2 * Math.PI);
  pen.moveTo(x, tip);
  pen.lineTo(x - 5, tip - 8 * down);
  pen.lineTo(x + 5, tip - 8 * down);
  pen.fill();
}

function paintLanes(view) {
  const canvas = byId('lanes');
  const { colours, font, lane, width, height } = view.layout;
  const first = Math.floor(byId('lanes-view').scrollTop / lane);
  const pen = canvas.getContext('2d');

  canvas.style.height = `${height}px`;
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = font;
  pen.textBaseline = 'middle';
  pen.strokeStyle = colours.ink;
  view.lanes.slice(first, first + Math.ceil(height / lane) + 1).forEach((shown, offset) =>
    paintLane(pen, view, shown, first + offset));
  if (isOn('trace-path')) {
    paintPaths(pen, view);
  }
  if (view.selected) {
    paintSelection(pen, view);
  }
  paintAxis(pen, view);
  if (view.dragged) {
    pen.globalAlpha = 0.2;
    pen.fillStyle = colours.accent;
    pen.fillRect(view.dragged.from, 0, view.dragged.to - view.dragged.from, height);
  }
}
