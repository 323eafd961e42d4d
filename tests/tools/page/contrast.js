/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds text that is hard to read. */
'use strict';

/** It runs in the page, and lists the texts with a contrast below 4.5 to 1. */
function faintTexts() {
  const pen = document.createElement('canvas').getContext('2d', { willReadFrequently: true });
  const luminance = (...colours) => {
    for (const colour of colours) {
      pen.fillStyle = colour;
      pen.fillRect(0, 0, 1, 1);
    }

    const [red, green, blue] = Array.from(pen.getImageData(0, 0, 1, 1).data, (value) =>
      value <= 10 ? value / 3294 : ((value / 255 + 0.055) / 1.055) ** 2.4);

    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
  };
  const behind = (element) =>
    element ? [...behind(element.parentElement), getComputedStyle(element).backgroundColor] : [];
  const hasText = (element) => element.offsetWidth && !element.disabled &&
    Array.from(element.childNodes).some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());

  // Frames in the colours of all states, whichever the recording has.
  for (const { textContent: state } of document.querySelectorAll('#key .state')) {
    for (const kind of ['own', 'runtime', 'kernel', 'state-name', 'above']) {
      const frame = document.getElementById('frames').appendChild(document.createElement('div'));

      Object.assign(frame, { className: `frame ${kind}`, textContent: `${state} ${kind}` });
      frame.style.setProperty('--colour', `var(--${state})`);
    }
  }
  return Array.from(document.querySelectorAll('body *')).filter(hasText).flatMap((element) => {
    const { color, opacity } = getComputedStyle(element);
    const [text, ground] = [luminance(...behind(element), color), luminance(...behind(element))];
    const contrast = Math.max(text / ground, ground / text);

    return contrast < 4.5 || opacity < 1 ? [`${element.textContent}: ${contrast.toFixed(2)}`] : [];
  });
}

module.exports = { faintTexts };
