/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The feature sections that describe the machine, the command and the events. */
#include <inttypes.h>

#include "sources/perf/packed/section.h"

/** A string padded to a length that comes before it. NULL if it is not all there. */
static char *take_string(struct wr_cursor *bytes)
{
	const uint32_t size = wr_take32(bytes);
	const uint8_t *text = wr_take(bytes, size);

	return bytes->failed ? NULL : wr_strndup((const char *)text, size);
}

static void read_string(struct wr_cursor *bytes, char **into)
{
	char *text = take_string(bytes);

	free(*into);
	*into = text;
}

void wr_meta_read_build_id(struct wr_meta *meta, struct wr_cursor *bytes)
{
	wr_take32(bytes);

	const uint16_t misc = wr_take16(bytes), size = wr_take16(bytes);
	struct wr_cursor entry = wr_take_cursor(bytes, wr_minus(size, WR_RECORD_HEADER_SIZE));

	wr_take32(&entry); // which virtual machine

	const uint8_t *id = wr_take(&entry, 24);
	const unsigned int mode = misc & WR_MISC_MODE;

	bytes->failed |= entry.failed;
	if (entry.failed || mode == WR_MODE_GUEST_KERNEL || mode == WR_MODE_GUEST_USER)
		return;
	wr_vec_reserve(&meta->machine.build_ids, meta->machine.build_ids.count + 1);

	struct wr_file_build_id file = { wr_strndup((const char *)entry.at, entry.left) };

	file.id.size = misc & WR_MISC_BUILD_ID_SIZE ? (uint8_t)wr_min(id[20], 20) : 20;
	memcpy(file.id.bytes, id, file.id.size);
	wr_vec_push(&meta->machine.build_ids, file);
}

static void forget_command_line(struct wr_meta *meta)
{
	wr_vec_each(word, &meta->command_line)
		free(*word);
	wr_vec_free(&meta->command_line);
}

static void read_command_line(struct wr_meta *meta, struct wr_cursor *bytes)
{
	forget_command_line(meta);
	for (uint32_t count = wr_take32(bytes); count; count--) {
		char *word = take_string(bytes);

		if (!word)
			break;
		wr_vec_push(&meta->command_line, word);
	}
}

static void read_event_names(struct wr_meta *meta, struct wr_cursor *bytes)
{
	const uint32_t count = wr_take32(bytes), attr_size = wr_take32(bytes);

	for (uint32_t i = 0; i < count && !bytes->failed; i++) {
		wr_take(bytes, attr_size);

		const uint32_t id_count = wr_take32(bytes);
		WR_AUTO_FREE char *name = take_string(bytes);
		const uint8_t *ids = wr_take_array(bytes, id_count, 8);

		if (bytes->failed)
			return;
		if (!*name)
			continue;

		const struct wr_counter *counter =
			id_count ? wr_attrs_by_id(&meta->attrs, wr_load64(ids, bytes->swap)) : NULL;

		if (counter)
			wr_attr_rename(counter->attr, name, strlen(name));
		else if (i < meta->attrs.list.count)
			wr_attr_rename(meta->attrs.list.data[i], name, strlen(name));
	}
}

static void read_groups(struct wr_meta *meta, struct wr_cursor *bytes)
{
	size_t next = 0;

	for (uint32_t count = wr_take32(bytes); count && !bytes->failed; count--) {
		free(take_string(bytes));

		const uint32_t leader = wr_take32(bytes);
		const uint64_t end =
			wr_min((uint64_t)leader + wr_take32(bytes), meta->attrs.list.count);

		for (next = wr_max(next, leader); next < end; next++)
			meta->attrs.list.data[next]->group = leader;
	}
}

static bool read_feature(struct wr_meta *meta, uint64_t feature, struct wr_cursor bytes)
{
	struct wr_machine *machine = &meta->machine;

	switch (feature) {
	case WR_FEATURE_TRACING_DATA:
		return wr_meta_read_tracing(meta, bytes);
	case WR_FEATURE_WAITREPORT:
		return wr_section_read(meta, bytes);
	case WR_FEATURE_BUILD_ID:
		while (bytes.left && !bytes.failed)
			wr_meta_read_build_id(meta, &bytes);
		break;
	case WR_FEATURE_HOSTNAME:
		read_string(&bytes, &machine->hostname);
		break;
	case WR_FEATURE_OSRELEASE:
		read_string(&bytes, &machine->release);
		break;
	case WR_FEATURE_VERSION:
		read_string(&bytes, &machine->perf_version);
		break;
	case WR_FEATURE_ARCH:
		read_string(&bytes, &machine->arch);
		break;
	case WR_FEATURE_CPUDESC:
		read_string(&bytes, &machine->cpu_model);
		break;
	case WR_FEATURE_NRCPUS:
		wr_take32(&bytes); // available, online or not
		machine->cpus = wr_take32(&bytes);
		break;
	case WR_FEATURE_CMDLINE:
		read_command_line(meta, &bytes);
		break;
	case WR_FEATURE_EVENT_DESC:
		read_event_names(meta, &bytes);
		break;
	case WR_FEATURE_GROUP_DESC:
		read_groups(meta, &bytes);
		break;
	case WR_FEATURE_SAMPLE_TIME:
		meta->first_sample = wr_take64(&bytes);
		meta->machine.calendar.last_time = wr_take64(&bytes);
		break;
	case WR_FEATURE_CLOCK_DATA:
		wr_take64(&bytes); // version and clock id
		meta->machine.calendar.date = meta->time_of_day = wr_take64(&bytes);
		meta->machine.calendar.time = wr_take64(&bytes);
		break;
	case WR_FEATURE_SIMPLEPERF_FILES:
	case WR_FEATURE_SIMPLEPERF_META:
	case WR_FEATURE_SIMPLEPERF_FILES2:
		return wr_simpleperf_read_feature(meta, feature, bytes);
	default:
		meta->unknown_features += feature > WR_FEATURE_LAST_KNOWN;
	}
	return !bytes.failed;
}

void wr_meta_read_feature(struct wr_meta *meta, uint64_t feature, struct wr_cursor bytes)
{
	// An empty section says nothing; in a pipe it ends the list.
	if (bytes.left && !read_feature(meta, feature, bytes))
		wr_warn(meta->diag,
			"header section %" PRIu64
			"%s is damaged, and what follows the damage in it "
			"is left out; copy the file again",
			feature, feature == WR_FEATURE_TRACING_DATA ? " (tracepoint formats)" : "");
}

static void free_machine(struct wr_machine *machine)
{
	wr_vec_each(file, &machine->build_ids)
		free(file->path);
	wr_vec_free(&machine->build_ids);
	wr_vec_each(file, &machine->embedded_files) {
		wr_vec_each(symbol, &file->symbols)
			free(symbol->name);
		wr_vec_free(&file->symbols);
		free(file->path);
	}
	wr_vec_free(&machine->embedded_files);
	wr_kept_names_free(&machine->kept_names);
	free(machine->hostname);
	free(machine->release);
	free(machine->arch);
	free(machine->perf_version);
	free(machine->cpu_model);
	free(machine->kallsyms);
}

void wr_meta_free(struct wr_meta *meta)
{
	free_machine(&meta->machine);
	wr_attrs_free(&meta->attrs);
	wr_vec_each(format, &meta->formats) {
		free(format->system);
		free(format->text);
	}
	wr_vec_free(&meta->formats);
	forget_command_line(meta);
	wr_vec_free(&meta->split_record);
	free(meta->unpacked_section);
	*meta = (struct wr_meta){ 0 };
}
