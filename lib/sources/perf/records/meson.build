lib_sources += files(
  'decode.c',
  'holes.c',
  'merger.c',
  'pieces.c',
  'reader.c',
  'scanner.c',
  'sorter.c',
)
