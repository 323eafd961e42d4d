/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Elements, made without ever parsing markup; and the tooltip that the pictures share. */
/* global plain, framesOf */
/* exported byId, make, fill, paint, stateName, chainList, button, copy, onKeys, clamp, showTooltip,
   hideTooltip, onResize */

/** @returns {any} An element of page.html. */
function byId(id) {
  return document.getElementById(id);
}

/** Strings become plain text, and what is false or empty is left out. */
function fill(element, ...children) {
  element.replaceChildren(...children.filter(Boolean).map((child) =>
    typeof child === 'string' ? plain(child) : child));
  return element;
}

/** `kind` is a tag with classes, such as "p.warning". */
function make(kind, ...children) {
  const [tag, ...classes] = kind.split('.');
  const element = document.createElement(tag);

  element.classList.add(...classes);
  return fill(element, ...children);
}

function paint(element, state) {
  element.style.setProperty('--colour', `var(--${state})`);
  return element;
}

function stateName(state) {
  return paint(make('span.state', state), state);
}

/** Show what was copied; or, if the browser refuses, the text to copy by hand. */
async function copy(text) {
  const outcome = await navigator.clipboard.writeText(text).then(() => 'Copied: ', () => 'Copy this: ');
  const code = make('code');

  code.textContent = text;
  fill(byId('copied'), outcome, code, ' ', button('Close', () => fill(byId('copied'))));
}

/** Innermost first, as in a debugger. It is copied as CSV has it. */
function chainList(chain) {
  const frames = framesOf(chain);
  const line = frames.map((site) => plain(site.label).replace(/;/g, ':')).join(';');

  return make('div', make('ol.chain', ...frames.reverse().map((site) =>
    make(site.kind === 'own' ? 'li.name' : 'li.name.faint', site.label))),
  button('Copy chain', () => copy(line)));
}

function button(label, action) {
  const element = make('button', label);

  element.addEventListener('click', action);
  return element;
}

/** `actions` has a function for each name of a key. The browser keeps its own shortcuts. */
function onKeys(element, actions) {
  element.addEventListener('keydown', (event) => {
    if (actions[event.key] && !event.ctrlKey && !event.metaKey && !event.altKey) {
      event.preventDefault();
      actions[event.key](event);
    }
  });
}

/** Only a change of width counts, as drawing sets the height. */
function onResize(element, action) {
  let width = element.clientWidth;

  new ResizeObserver(() => {
    if (width !== element.clientWidth) {
      width = element.clientWidth;
      requestAnimationFrame(action);
    }
  }).observe(element);
}

function clamp(value, low, high) {
  return Math.max(low, Math.min(high, value));
}

function showTooltip(event, ...lines) {
  const gap = 14;
  const tooltip = fill(byId('tooltip'), ...lines);

  tooltip.hidden = false;

  const { width, height } = tooltip.getBoundingClientRect();
  const below = event.clientY + gap + height < innerHeight;

  tooltip.style.left = `${clamp(event.clientX + gap, 0, innerWidth - width - 2 * gap)}px`;
  tooltip.style.top = `${event.clientY + (below ? gap : -gap - height)}px`;
}

function hideTooltip() {
  byId('tooltip').hidden = true;
}
