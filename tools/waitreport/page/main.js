/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Puts the page together. */
/* global report, byId, make, fill, showHeading, showFlame, showTimeline, refreshTimeline,
   showTables */

function showLinks() {
  fill(byId('links'), ...Array.from(document.querySelectorAll('section'), (section) => {
    const link = make('a', section.querySelector('h2').textContent);

    link.href = `#${section.id}`;
    return link;
  }));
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

showHeading();
showTables();
showLinks();
showFlame();
showTimeline();
offerThemes();
fill(byId('about'), `Made by waitreport ${report.version} from ${report.name}` +
  `${report.recordings > 1 ? ' and others' : ''}.`);
