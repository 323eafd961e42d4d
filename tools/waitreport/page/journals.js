/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The single spans, calls and requests behind the sums. journals.h says how they are packed. */
/* exported journals, loadJournals */

/** @type {Record<string, Journal>} A page that had no room for one lacks it. */
const journals = {};

async function inflate(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);

  for (let i = 0; i < text.length; i++) {
    bytes[i] = text.charCodeAt(i);
  }
  return new Uint8Array(await new Response(
    new Blob([bytes]).stream().pipeThrough(new DecompressionStream('deflate'))).arrayBuffer());
}

/** Gives a function that reads the next so many numbers. */
function numberReader(bytes) {
  let place = 0;

  return (count) => {
    const numbers = new Float64Array(count);
    let at = place;

    for (let i = 0; i < count; i++) {
      let number = 0;
      let scale = 1;

      for (; bytes[at] & 128; scale *= 128) {
        number += (bytes[at++] & 127) * scale;
      }
      numbers[i] = number + bytes[at++] * scale;
    }
    place = at;
    return numbers;
  };
}

/** @returns {Journal} */
function unpackJournal(bytes) {
  const read = numberReader(bytes);
  const offsets = [0];

  read(read(1)[0]).forEach((count, lane) => offsets.push(offsets[lane] + count));

  const [start, end, item, ...values] = Array.from({ length: 6 }, () => read(offsets[offsets.length - 1]));

  // So far they have gaps and lengths.
  for (let lane = 0; lane + 1 < offsets.length; lane++) {
    for (let i = offsets[lane], now = 0; i < offsets[lane + 1]; i++) {
      const half = Math.floor(start[i] / 2);

      start[i] = now + (start[i] === 2 * half ? half : -half - 1);
      end[i] = now = start[i] + end[i];
    }
  }
  return { offsets, start, end, item, values };
}

function loadJournals(...names) {
  return Promise.all(names.map(async (name) => {
    const element = document.getElementById(`journal-${name}`);

    if (element) {
      journals[name] = unpackJournal(await inflate(element.textContent));
    }
  }));
}
