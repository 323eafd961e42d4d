/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Numbers and names as people read them, in the same words as the text output. */
/* exported plain, duration, bounded, exactly, percent, counted, routeText, BOUNDS, boundName,
   threadName, offsetText */

/** The bits of a wr_bounds. */
const BOUNDS = { 'exact': 1, 'at-most': 2, 'at-least': 4, 'mixed': 6 };

function boundName(bounds) {
  return Object.keys(BOUNDS)[bounds >> 1];
}

/** Names are untrusted, so what would break or reorder the text around them is spelt out. */
function plain(name) {
  const letters = { '\t': '\\t', '\n': '\\n', '\r': '\\r' };

  return name.replace(/[^ -~\u00a0-\u2027\u202f-\u2065\u206a-\uffff]/g, (character) => {
    const digits = character.charCodeAt(0).toString(16);

    return letters[character] ||
      (character < '\x80' ? `\\x${digits.padStart(2, '0')}` : `\\u${digits.padStart(4, '0')}`);
  });
}

function duration(ns) {
  if (ns < 1e3) {
    return `${Math.round(ns)} ns`;
  }

  const [unit, size] = ns < 999.5e3 ? ['µs', 1e3] : ns < 999.5e6 ? ['ms', 1e6] : ['s', 1e9];
  const value = ns / size;

  return `${value.toFixed(value < 9.995 ? 2 : value < 99.95 ? 1 : 0)} ${unit}`;
}

function boundMark(bounds) {
  return ['', '≤ ', '≥ ', '~ '][bounds >> 1];
}

function bounded(ns, bounds) {
  return boundMark(bounds) + duration(ns);
}

function exactly(ns, bounds) {
  return `${boundMark(bounds)}${ns.toLocaleString('en-US')} ns`;
}

function percent(part, whole) {
  const share = whole ? 100 * part / whole : 0;

  return share && share < 0.05 ? '<0.1%' : `${share.toFixed(share < 99.95 ? 1 : 0)}%`;
}

function counted(count, noun) {
  return `${count.toLocaleString('en-US')} ${noun}${count === 1 ? '' : 's'}`;
}

/** A route ends with the thread that it leads to, which the page shows beside it. */
function routeText(via) {
  return via.split(' <- ').slice(0, -1).join(' ← ');
}

function threadName(comm, tid) {
  return `${comm || '[unnamed]'} (tid ${tid})`;
}

/** In the form that --time takes. */
function offsetText(time, decimals = 6) {
  return `${time < 0 ? '-' : '+'}${(Math.abs(time) / 1e9).toFixed(decimals)}`;
}
