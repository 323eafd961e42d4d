# The styles and the scripts are joined in this order.
page_parts = files(
  'page.html',
  'theme.css',
  'layout.css',
  'pictures.css',
  'data.js',
  'words.js',
  'dom.js',
  'heading.js',
  'tree.js',
  'flame.js',
  'lanes.js',
  'details.js',
  'timeline.js',
  'tables.js',
  'main.js',
)

tool_sources += files('data.c', 'page.c', 'tables.c')
tool_sources += custom_target('embedded.c',
  input: page_parts,
  output: 'embedded.c',
  command: [find_program('embed.sh'), '@INPUT@'],
  capture: true,
)
