lib_sources += files(
  'conversations.c',
  'debts.c',
  'exchanges.c',
)
