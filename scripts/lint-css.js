/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Debian has a parser for style sheets but no linter, so these are the rules: lint-css.js FILE... */
'use strict';

const fs = require('fs');
const postcss = require('postcss');

function complain(file, node, problem) {
  console.error(`${file}:${node.source.start.line}: ${problem}`);
  process.exitCode = 1;
}

for (const file of process.argv.slice(2)) {
  const sheet = postcss.parse(fs.readFileSync(file, 'utf8'), { from: file });

  sheet.walkAtRules('import', (rule) => complain(file, rule, 'the page must load nothing'));
  sheet.walkRules((rule) => {
    const seen = new Set();

    rule.walkDecls((declaration) => {
      if (seen.has(declaration.prop)) {
        complain(file, declaration, `${declaration.prop} is set twice`);
      }
      if (declaration.value.includes('url(')) {
        complain(file, declaration, 'the page must load nothing');
      }
      seen.add(declaration.prop);
    });
    if (!seen.size) {
      complain(file, rule, 'the rule is empty');
    }
  });
}
