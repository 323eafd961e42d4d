/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * All that the reader has chosen. It lives in the URL's fragment, so that reload, Back and a link
 * work. The fragment is untrusted: what does not fit is left out.
 */
/* global byId, report */
/* exported chosen, choose, onChoice, isOn, offerToggle, hasSelection, followFragment */

/** In ms. Browsers refuse a page that rewrites its address much more often. */
const WRITING_PAUSE = 100;

/** The toggles, as they are until they are flipped. */
const TOGGLES = { 'invert': false, 'by-state': true, 'kernel': true, 'by-process': true,
  'trace-path': report.view === 'why' };

function numbersIn(text) {
  return text.split(',').filter((word) => /^\d{1,16}$/.test(word)).map(Number);
}

function zoomIn(text) {
  const isPath = (path) => Array.isArray(path) && path.every((label) => typeof label === 'string');

  try {
    return JSON.parse(text).filter(isPath);
  } catch (error) {
    return [];
  }
}

/** @returns {PageState} */
function readFragment() {
  const given = new URLSearchParams(location.hash.slice(1));
  const text = (name) => given.get(name) || '';
  const time = numbersIn(text('time'));

  return { view: text('view'), tids: numbersIn(text('tids')),
    time: time.length === 2 && time[0] < time[1] ? time : [], pick: text('pick'), request: text('request'),
    find: text('find'), search: text('search'), zoom: zoomIn(text('zoom')),
    flipped: Object.keys(TOGGLES).filter((id) => text('flipped').split(',').includes(id)) };
}

const chosen = readFragment();
const choices = { listeners: [], timer: 0 };

function address() {
  const given = Object.entries(chosen).filter(([, value]) => value.length).map(([name, value]) =>
    [name, name === 'zoom' ? JSON.stringify(value) : String(value)]);

  return `#${new URLSearchParams(given).toString().replace(/%2C/g, ',')}`;
}

function rewriteAddress() {
  clearTimeout(choices.timer);
  choices.timer = 0;
  history.replaceState(null, '', address());
}

function changedBy(changes) {
  return Object.keys(changes).filter((name) =>
    JSON.stringify(changes[name]) !== JSON.stringify(chosen[name]));
}

function apply(changes) {
  const names = changedBy(changes);

  Object.assign(chosen, changes);
  for (const listener of choices.listeners) {
    if (listener.names.some((name) => names.includes(name))) {
      listener.action();
    }
  }
}

/**
 * A small step, such as a typed letter, is not one that Back returns to.
 * @param {Partial<PageState>} changes
 */
function choose(changes, { isSmall = false } = {}) {
  if (!changedBy(changes).length) {
    return;
  }
  if (!isSmall && choices.timer) {
    rewriteAddress();
  }
  apply(changes);
  if (isSmall) {
    choices.timer = choices.timer || setTimeout(rewriteAddress, WRITING_PAUSE);
  } else {
    history.pushState(null, '', address());
  }
}

/** @param {(keyof PageState)[]} names */
function onChoice(names, action) {
  choices.listeners.push({ names, action });
}

function isOn(id) {
  return TOGGLES[id] !== chosen.flipped.includes(id);
}

function offerToggle(id) {
  const show = () => byId(id).setAttribute('aria-pressed', isOn(id));

  byId(id).addEventListener('click', () => choose({ flipped: Object.keys(TOGGLES)
    .filter((other) => chosen.flipped.includes(other) !== (other === id)) }));
  onChoice(['flipped'], show);
  show();
}

function hasSelection() {
  return chosen.tids.length > 0 || chosen.time.length > 0;
}

function followFragment() {
  addEventListener('popstate', () => {
    clearTimeout(choices.timer);
    choices.timer = 0;
    apply(readFragment());
  });
}
