/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Puts the page together, and has all its parts follow the selection. */
/* global report, byId, make, fill, loadJournals, chosen, choose, onChoice, hasSelection, followFragment,
   selectedPath, showHeading, refreshHeading, showFlame, refreshFlame, showTimeline, refreshTimeline,
   showTables, showRequests */

/** In ms: enough for the browser to paint. */
const FRAME = 20;

function goToView() {
  const section = Array.from(document.querySelectorAll('section')).find(({ id }) => id === chosen.view);

  (section || byId('top')).scrollIntoView();
}

function showLinks() {
  const linkTo = (view, link) => {
    link.href = `#view=${view}`;
    link.addEventListener('click', (event) => {
      event.preventDefault();
      choose({ view });
      goToView();
    });
    return link;
  };

  linkTo('', byId('brand'));
  fill(byId('links'), ...Array.from(document.querySelectorAll('section'), (section) =>
    linkTo(section.id, make('a', section.querySelector('h2').textContent))));
}

/** The page follows the system until the button is pressed. */
function offerThemes() {
  const system = matchMedia('(prefers-color-scheme: dark)');
  const { dataset } = document.documentElement;
  const isDark = () => dataset.theme ? dataset.theme === 'dark' : system.matches;
  const label = () => fill(byId('theme'), isDark() ? 'Light theme' : 'Dark theme');
  const repaint = () => {
    label();
    refreshTimeline();
  };

  byId('theme').addEventListener('click', () => {
    dataset.theme = isDark() ? 'light' : 'dark';
    repaint();
  });
  system.addEventListener('change', repaint);
  label();
}

/** What grows or shrinks above the timeline must not move it from under the pointer. */
function keepingPlace(action) {
  const top = () => byId('timeline').getBoundingClientRect().top;
  const before = top();

  action();
  if (scrollY > 0 && before < innerHeight) {
    scrollBy(0, top() - before);
  }
}

async function main() {
  const parts = [showRequests(), showTables()];
  const refresh = () => {
    const path = selectedPath();

    refreshHeading(path);
    refreshFlame(path.parts);
    parts.forEach((show) => show(path));
  };
  const loadRest = () => loadJournals('paths', 'ticks', 'calls', 'locks', 'requests');

  showHeading();
  showLinks();
  fill(byId('about'), `Made by waitreport ${report.version} from ${report.name}` +
    `${report.recordings > 1 ? ' and others' : ''}.`);

  // Only a selection needs the rest, so that is loaded when the first one is made.
  /** @type {Promise<unknown>} */
  let rest = hasSelection() ? loadRest() : null;
  let timer = 0;

  await Promise.all([loadJournals('spans', 'path'), rest]);
  refresh();
  showFlame();

  const showRowsAgain = showTimeline();

  offerThemes();
  followFragment();
  onChoice(['view'], goToView);
  onChoice(['tids', 'time'], async () => {
    document.body.setAttribute('aria-busy', 'true');
    await (rest = rest || loadRest().then(showRowsAgain));
    // The timeline is painted first, and a row of choices is summed only once.
    clearTimeout(timer);
    timer = setTimeout(() => {
      keepingPlace(refresh);
      document.body.setAttribute('aria-busy', 'false');
    }, FRAME);
  });
  if (chosen.view) {
    goToView();
  }
  document.body.setAttribute('aria-busy', 'false');
}

main();
