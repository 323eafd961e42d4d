subdir('perf')
subdir('sidecar')
