# The rules of the layers, for layers.sh. It is given every C file, by its path from the root.
#
# A file "reaches" what it includes, and all that those headers reach in turn. An #include counts
# even under an #if that is false here, so the answer is the same on every machine.

BEGIN {
	LAYERS = "base model linux sources stacks timeline analysis session record api"
	MOST_C_FILES = 16
	MOST_HEADER_LINES = 250

	layer_count = split(LAYERS, layer, " ")
	for (i = 1; i < ARGC; i++)
		exists[file[++file_count] = ARGV[i]] = 1
}

function check_includes(    i, later) {
	later = "^tools/|^tests/"
	for (i = layer_count; i > 0; i--) {
		forbid("order", "^lib/" layer[i] "/", later)
		later = later "|^lib/" layer[i] "/"
	}
	forbid("order", "^tools/", "^tests/")
	forbid("public-header", "^lib/include/", "^(lib|tools|tests)/", "^lib/include/")
	forbid("neutral-stacks", "^lib/stacks/", "^lib/sources/")
	forbid("neutral-timeline", "^lib/timeline/", "^lib/sources/")
	forbid("neutral-analysis", "^lib/analysis/", "^lib/sources/")
	forbid("recorder", "^lib/record/", "^lib/analysis/")
	forbid("tools-perf", "^tools/", "^lib/sources/perf/(header|records|events)/")
	forbid("tools-timeline", "^tools/", "^lib/timeline/", "^lib/timeline/timeline\\.h$")
	confine("libtraceevent", "^lib/sources/", "^<(traceevent/|event-parse|trace-seq|kbuffer)")
	confine("libdw", "^lib/stacks/", "^<(elfutils/|libelf|gelf)")
}

function breach(rule, text) {
	print rule ": " text
	failed = 1
}

function folder_of(path) {
	sub(/\/[^\/]*$/, "", path)
	return path
}

# A .c file and its header are one module.
function module_of(path) {
	sub(/\.[ch]$/, "", path)
	return path
}

# The file that an #include in `from` names, or "<name>" if it is not one of ours.
function resolve(from, name, quoted,    places, count, i, path) {
	count = split((quoted ? folder_of(from) : "") " lib lib/include tools/waitreport tests .", places, " ")
	for (i = 1; i <= count; i++) {
		path = places[i] "/" name
		sub(/^\.\//, "", path)
		while (sub(/[^\/.]+\/\.\.\//, "", path))
			continue
		if (path in exists)
			return path
	}
	return "<" name ">"
}

function add_edge(from, to) {
	edge[from, ++edge_count[from]] = to
}

# Fill reached[1..N] with what `start` reaches, nearest first, and return N. via[] has the way back.
function walk(start,    count, done, from, i, to) {
	split("", via)
	reached[0] = start
	for (done = count = 0; done <= count; done++) {
		from = reached[done]
		for (i = 1; i <= edge_count[from]; i++) {
			to = edge[from, i]
			if (!(to in via)) {
				via[to] = from
				reached[++count] = to
			}
		}
	}
	return count
}

# The way by which the last walk came to `to`, as text.
function way_to(to,    text) {
	text = to
	do {
		to = via[to]
		text = to " -> " text
	} while (to != reached[0])
	return text
}

# Report the nearest thing that `path` reaches which matches `banned` and not `allowed`.
function check_reach(rule, path, banned, allowed,    count, i) {
	count = walk(path)
	for (i = 1; i <= count; i++)
		if (reached[i] ~ banned && (allowed == "" || reached[i] !~ allowed)) {
			breach(rule, way_to(reached[i]))
			return
		}
}

# No file that matches `who` reaches one that matches `banned`, apart from those in `allowed`.
function forbid(rule, who, banned, allowed,    i) {
	for (i = 1; i <= file_count; i++)
		if (file[i] ~ who)
			check_reach(rule, file[i], banned, allowed)
}

# In the library and the command, only files that match `user` reach a library's headers.
function confine(rule, user, headers,    i) {
	for (i = 1; i <= file_count; i++)
		if (file[i] !~ user && file[i] !~ /^tests\//)
			check_reach(rule, file[i], headers, "")
}

function check_cycle(rule, start) {
	walk(start)
	if (start in via)
		breach(rule, way_to(start))
}

function check_file(path,    parts) {
	split(path, parts, "/")
	if (parts[1] == "lib" && !index(" " LAYERS " include ", " " parts[2] " "))
		breach("place", path " is in no layer")
	if (path ~ /\.c$/ && ++c_files[folder_of(path)] == MOST_C_FILES + 1)
		breach("folder-size", folder_of(path) " has more than " MOST_C_FILES " .c files")
	if (path ~ /\.h$/ && path !~ /^lib\/include\// && lines[path] > MOST_HEADER_LINES)
		breach("header-size", path " has " lines[path] " lines, over " MOST_HEADER_LINES)
	if (path ~ /\.h$/)
		check_cycle("header-cycle", path)
	if (path ~ /^lib\/timeline\/.*\.c$/)
		check_cycle("timeline-cycle", module_of(path))
}

{
	lines[FILENAME] = FNR
}

/^[ \t]*#[ \t]*include[ \t]*["<]/ {
	split($0, words, /["<>]/)
	included = resolve(FILENAME, words[2], $0 ~ /include[ \t]*"/)
	add_edge(FILENAME, included)
	if (FILENAME ~ /^lib\/timeline\// && module_of(FILENAME) != module_of(included))
		add_edge(module_of(FILENAME), module_of(included))
}

FILENAME ~ /^lib\/(timeline|analysis)\// && /wr_(record|meta|attr)s?([^a-z]|$)/ {
	breach("perf-names", FILENAME ":" FNR ": " $0)
}

match($0, /struct wr_[a-z0-9_]+ \{/) {
	name = substr($0, RSTART, RLENGTH - 2)
	if (name in defined_in)
		breach("struct-twice", name " is in " defined_in[name] " and in " FILENAME)
	defined_in[name] = FILENAME
}

END {
	check_includes()
	for (i = 1; i <= file_count; i++)
		check_file(file[i])
	exit failed
}
