check_dep = dependency('check')

subdir('support')

# A folder for each layer, in the layers' order. Each .c file of TEST() functions is one test,
# which is named FOLDER-FILE.
subdir('base')
subdir('linux')
subdir('sources')
subdir('stacks')
subdir('timeline')
subdir('analysis')
subdir('record')
subdir('api')
subdir('tools')

subdir('project')
