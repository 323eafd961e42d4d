lib_sources += files(
  'decode.c',
  'hole_finder.c',
  'merger.c',
  'pieces.c',
  'reader.c',
  'scanner.c',
  'sorter.c',
)
