/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Paints the timeline's canvas. It covers only the rows that are scrolled into view, and each row
 * costs the same however many spans it has.
 *
 * A `view` has the `rows`, their `places` by key, the time `from` and `to`, the `picked` entry with
 * its row, and the `layout` that measure() gives.
 */
/* global report, byId, make, isOn, clamp, plain, bounded, isAsleep, chosen, entryAt, timesWithin,
   laneOfThread, AXIS, ROW */
/* exported measure, paintLanes, rowsInView, wakeupOf, xOf */

/** In pixels. */
const NARROWEST_BAR = 3;
const NARROWEST_LABEL = 44;
const TICK_SPACING = 110;

/** Black or white, whichever has the greater contrast to some red, green and blue. */
function inkOn(channels) {
  const [red, green, blue] = Array.from(channels, (value) =>
    value <= 10 ? value / 3294 : ((value / 255 + 0.055) / 1.055) ** 2.4);

  return 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.179 ? '#000' : '#fff';
}

/** Colours come from the style sheets, which a canvas cannot read itself. */
function measure() {
  const view = byId('lanes-view');
  const probe = view.appendChild(make('i'));
  const pen = make('canvas').getContext('2d', { willReadFrequently: true });
  const resolve = (colour) => {
    probe.style.color = colour;
    return getComputedStyle(probe).color;
  };
  const colours = Object.fromEntries(['ink', 'faint', 'rule', 'card'].map((name) =>
    [name, resolve(`var(--${name})`)]));
  const states = report.states.map((name) => {
    // Most of a timeline is sleep, so that is what recedes.
    const strength = ['sleep', 'idle', 'waiting', 'unknown'].includes(name) ? 46 : 85;

    pen.fillStyle = resolve(`color-mix(in srgb, var(--${name}) ${strength}%, var(--card))`);
    pen.fillRect(0, 0, 1, 1);

    const { data } = pen.getImageData(0, 0, 1, 1);

    return { colour: pen.fillStyle, pixel: new Uint32Array(data.buffer)[0], ink: inkOn(data) };
  });

  probe.remove();
  byId('lanes').style.height = '0';
  return { colours, states, sheet: make('canvas'),
    font: `11px ${getComputedStyle(view).getPropertyValue('--mono')}`,
    width: Math.max(1, byId('lanes').clientWidth), height: Math.max(1, view.clientHeight) };
}

function xOf(view, time) {
  return (time - view.from) / (view.to - view.from) * view.layout.width;
}

function rowsInView(view) {
  return { first: Math.floor(view.scrolled / ROW), count: Math.ceil(view.layout.height / ROW) + 1 };
}

function topOf(view, place) {
  return AXIS + place * ROW - view.scrolled + 2;
}

function boxOf(view, track, index, place) {
  const left = Math.max(xOf(view, track.start[index]), -2);

  return { left, width: Math.min(xOf(view, track.end[index]), view.layout.width + 2) - left,
    top: topOf(view, place), height: ROW - 4 };
}

/** When an entry's thread was woken, and the waker's lane if it has one. */
function wakeupOf({ track, recording }, index) {
  const { state, wakerTid } = track.spanOf(index);
  const time = isAsleep(state) ? track.end[index] : track.start[index];

  return { time, lane: laneOfThread(recording, wakerTid, time) };
}

function tickText(time, step) {
  const [unit, size] = Math.abs(time) >= 1e9 ? ['s', 1e9] : Math.abs(time) >= 1e6 ? ['ms', 1e6]
    : ['µs', 1e3];

  return time ? `${(time / size).toFixed(clamp(Math.ceil(Math.log10(size / step) - 1e-9), 0, 9))} ${unit}`
    : '0';
}

function paintAxis(pen, view) {
  const { colours, width, height } = view.layout;
  const least = Math.max(1, (view.to - view.from) * TICK_SPACING / width);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = [1, 2, 5, 10].map((factor) => factor * power).find((size) => size >= least);

  pen.fillStyle = colours.card;
  pen.fillRect(0, 0, width, AXIS);
  for (let tick = Math.ceil(view.from / step); tick * step <= view.to; tick++) {
    const x = Math.round(xOf(view, tick * step));
    const text = tickText(tick * step, step);

    pen.fillStyle = colours.rule;
    pen.fillRect(x, 4, 1, AXIS - 4);
    pen.globalCompositeOperation = 'destination-over';
    pen.fillRect(x, AXIS, 1, height);
    pen.globalCompositeOperation = 'source-over';
    pen.fillStyle = colours.faint;
    if (x + 5 + pen.measureText(text).width < width) {
      pen.fillText(text, x + 5, AXIS / 2);
    }
  }
}

function paintBar(pen, view, row, index, box) {
  const look = view.layout.states[row.track.stateOf(index)];

  pen.clearRect(box.left, box.top, box.width, box.height);
  pen.fillStyle = look.colour;
  pen.fillRect(box.left, box.top, box.width - (box.width > 4 ? 0.5 : 0), box.height);
  if (box.width < NARROWEST_LABEL) {
    return;
  }

  const span = row.track.spanOf(index);
  const what = isAsleep(span.state) && span.syscall || span.state;
  const name = plain(row.isPath ? span.comm : what);
  const length = bounded(row.track.end[index] - row.track.start[index], span.bounds);
  const label = [row.isPath && `${name}: ${what} ${length}`, `${name} ${length}`, name, length]
    .find((text) => text && pen.measureText(text).width + 8 < box.width);

  pen.fillStyle = look.ink;
  pen.fillText(label || '', Math.max(box.left, 0) + 4, box.top + box.height / 2 + 0.5);
}

/**
 * In each column of pixels, each state gets its share of the height. Even the least is drawn, so that
 * it is found. Gives the entries that are wide enough for a bar of their own.
 */
function fillColumns(view, track, top, pixels) {
  const { width, states } = view.layout;
  const step = (view.to - view.from) / width;
  const times = new Float64Array(states.length);
  const bars = [];

  for (let x = 0; x < width; x++) {
    const from = view.from + x * step;
    const index = entryAt(track, from);

    if (index === track.last) {
      break;
    }
    if (track.start[index] <= from && track.end[index] - track.start[index] >= NARROWEST_BAR * step) {
      bars.push(index);
      x = Math.max(x, Math.floor(xOf(view, track.end[index])) - 1);
      continue;
    }
    timesWithin(track, from, from + step, times);
    for (let state = 0, y = top + ROW - 4; state < times.length; state++) {
      const size = times[state] && Math.max(Math.round(times[state] / step * (ROW - 4)), 2);

      for (const end = Math.max(y - size, top, 0); y > end; y--) {
        pixels[(y - 1) * width + x] = states[state].pixel;
      }
    }
  }
  return new Set(bars);
}

function paintRows(pen, view) {
  const { width, height, sheet, colours } = view.layout;
  const { first, count } = rowsInView(view);
  const shown = view.rows.slice(first, first + count);
  const image = new ImageData(width, height + 2 * ROW + AXIS);
  const pixels = new Uint32Array(image.data.buffer);
  const selected = new Set(chosen.tids);
  const bars = shown.map(({ track }, offset) =>
    track ? fillColumns(view, track, topOf(view, first + offset), pixels) : []);

  Object.assign(sheet, { width, height });
  sheet.getContext('2d').putImageData(image, 0, 0);
  pen.imageSmoothingEnabled = false;
  pen.drawImage(sheet, 0, 0);
  shown.forEach((row, offset) => {
    for (const index of bars[offset]) {
      paintBar(pen, view, row, index, boxOf(view, row.track, index, first + offset));
    }
    if (row.lane && selected.size && !selected.has(row.lane.tid)) {
      pen.globalAlpha = 0.7;
      pen.fillStyle = colours.card;
      pen.fillRect(0, topOf(view, first + offset), width, ROW - 4);
      pen.globalAlpha = 1;
    }
  });
}

/** Fade all but the first row's path, and join its parts from thread to thread. */
function paintPath(pen, view) {
  const { colours, width, height } = view.layout;
  const { track, recording } = view.rows[0];
  const veil = new Path2D();
  const line = new Path2D();

  veil.rect(0, 0, width, height);
  veil.rect(0, topOf(view, 0), width, ROW - 4);
  for (let x = 0, joined = false, next; x < width; x = next) {
    const time = view.from + (x + 0.5) * (view.to - view.from) / width;
    const index = entryAt(track, time);
    const lane = index < track.last && track.start[index] <= time &&
      laneOfThread(recording, track.spanOf(index).tid, time);
    const place = lane && view.places.get(String(lane.number));

    next = lane ? clamp(Math.round(xOf(view, track.end[index])), x + 1, width) : x + 1;
    if (place) {
      veil.rect(x, topOf(view, place), next - x, ROW - 4);
      // Lines between the narrowest stretches would hide all else.
      line[joined && next - x > 1 ? 'lineTo' : 'moveTo'](x, topOf(view, place) + ROW - 4);
      line.lineTo(next, topOf(view, place) + ROW - 4);
    }
    joined = Boolean(place);
  }
  pen.globalAlpha = 0.65;
  pen.fillStyle = colours.card;
  pen.fill(veil, 'evenodd');
  pen.globalAlpha = 1;
  pen.lineWidth = 1.25;
  pen.stroke(line);
}

function paintPicked(pen, view) {
  const { row, index } = view.picked;
  const place = view.places.get(row.key);
  const box = boxOf(view, row.track, index, place);
  const wakeup = wakeupOf(row, index);
  const wakersPlace = wakeup.lane && view.places.get(String(wakeup.lane.number));

  pen.lineWidth = 2;
  pen.strokeRect(box.left, box.top, Math.max(box.width, 1), box.height);
  if (wakersPlace === undefined || wakersPlace === place) {
    return;
  }

  const x = xOf(view, wakeup.time);
  const from = topOf(view, wakersPlace) + box.height / 2;
  const down = wakersPlace < place ? 1 : -1;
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
  const { colours, font, width, height } = view.layout;
  const pen = canvas.getContext('2d');
  const [first] = view.rows;

  canvas.style.height = `${height}px`;
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = font;
  pen.textBaseline = 'middle';
  pen.strokeStyle = colours.ink;
  paintRows(pen, view);
  if (first && first.isPath && (isOn('trace-path') || first.key === 'request')) {
    paintPath(pen, view);
  }
  if (view.picked) {
    paintPicked(pen, view);
  }
  paintAxis(pen, view);
}
