/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "sources/perf/writer/sections.h"

#include <time.h>

#include "sources/perf/packed/facts.h"
#include "sources/perf/packed/section.h"
#include "sources/perf/writer/compressor.h"

enum {
	COMPRESSED_WITH_ZSTD = 1,
	/** perf marks the host's own binaries with this in place of a virtual machine's id. */
	HOST = -1,
	LONGEST_PATH = 4096,
	/** Only readers of the kernel's own trace buffer depend on it. */
	TRACE_PAGE_SIZE = 4096,
};

static const char *text_of(const struct wr_machine *machine, unsigned int feature)
{
	switch (feature) {
	case WR_FEATURE_HOSTNAME:
		return machine->hostname;
	case WR_FEATURE_OSRELEASE:
		return machine->release;
	case WR_FEATURE_VERSION:
		return machine->perf_version;
	case WR_FEATURE_ARCH:
		return machine->arch;
	case WR_FEATURE_CPUDESC:
		return machine->cpu_model;
	default:
		return NULL;
	}
}

bool wr_section_needs_ending(unsigned int feature)
{
	return feature == WR_FEATURE_BUILD_ID || feature == WR_FEATURE_SAMPLE_TIME ||
	       feature == WR_FEATURE_WAITREPORT;
}

bool wr_has_section(const struct wr_meta *meta, unsigned int feature)
{
	switch (feature) {
	case WR_FEATURE_TRACING_DATA:
		return meta->formats.count;
	case WR_FEATURE_NRCPUS:
		return meta->machine.cpus;
	case WR_FEATURE_CMDLINE:
		return meta->command_line.count;
	case WR_FEATURE_CLOCK_DATA:
		return meta->machine.calendar.date;
	case WR_FEATURE_EVENT_DESC:
	case WR_FEATURE_COMPRESSED:
		return true;
	default:
		return wr_section_needs_ending(feature) || text_of(&meta->machine, feature);
	}
}

static void add_string(struct wr_bytes *out, const char *text)
{
	const size_t start = out->count + sizeof(uint32_t);

	wr_add32(out, (uint32_t)(strlen(text) / 8 + 1) * 8);
	wr_add_text(out, text);
	wr_pad(out, start, 8);
}

static void add_build_id(struct wr_bytes *out, const struct wr_file_build_id *file)
{
	const bool in_kernel = wr_starts_with(file->path, "[kernel") || strstr(file->path, ".ko");
	const size_t start = out->count;

	if (strlen(file->path) > LONGEST_PATH)
		return;
	wr_add32(out, 0);
	wr_add16(out, (in_kernel ? WR_MODE_KERNEL : WR_MODE_USER) | WR_MISC_BUILD_ID_SIZE);
	wr_add16(out, 0);
	wr_add32(out, (uint32_t)HOST);
	wr_add_bytes(out, file->id.bytes, sizeof(file->id.bytes));
	wr_add8(out, file->id.size);
	wr_add_zeroes(out, 3);
	wr_add_text(out, file->path);
	wr_pad(out, start, 8);
	wr_store16(out->data + start + 6, (uint16_t)(out->count - start), out->swap);
}

static void add_file(struct wr_bytes *out, const char *text)
{
	wr_add64(out, strlen(text));
	wr_add_bytes(out, text, strlen(text));
}

/** The layout of the kernel's own trace buffer. Readers take the size of its long from there. */
static void add_page_format(struct wr_bytes *out, unsigned int long_size)
{
	WR_AUTO_FREE char *text =
		wr_format("\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
			  "\tfield: local_t commit;\toffset:8;\tsize:%u;\tsigned:1;\n"
			  "\tfield: int overwrite;\toffset:8;\tsize:1;\tsigned:1;\n"
			  "\tfield: char data;\toffset:%u;\tsize:%u;\tsigned:1;\n",
			  long_size, 8 + long_size, TRACE_PAGE_SIZE - 8 - long_size);

	wr_add_text(out, "header_page");
	add_file(out, text);
}

static void add_formats(const struct wr_meta *meta, struct wr_bytes *out)
{
	const uint8_t long_size = meta->long_size ? meta->long_size : 8;

	wr_add_text(out, WR_TRACING_MAGIC "0.6");
	wr_add8(out, meta->machine.big_endian);
	wr_add8(out, long_size);
	wr_add32(out, TRACE_PAGE_SIZE);
	add_page_format(out, long_size);
	wr_add_text(out, "header_event");
	add_file(out, "");
	wr_add32(out, 0); // ftrace's own formats
	// A system may be listed any number of times.
	wr_add32(out, (uint32_t)meta->formats.count);
	wr_vec_each(format, &meta->formats) {
		wr_add_text(out, format->system);
		wr_add32(out, 1);
		add_file(out, format->text);
	}
	wr_add32(out, 0);  // kallsyms
	wr_add32(out, 0);  // printk's formats
	add_file(out, ""); // the names of tasks
}

static void add_event_names(const struct wr_encoder *encoder, struct wr_bytes *out)
{
	wr_add32(out, (uint32_t)encoder->events.count);
	wr_add32(out, WR_ATTR_SIZE);
	for (size_t place = 0; place < encoder->events.count; place++) {
		const struct wr_attr *attr = encoder->events.data[place].attr;

		wr_encode_attr(encoder, place, out);
		wr_add32(out, 1);
		add_string(out, !attr ? WR_FACTS_EVENT : attr->name ? attr->name : "");
		wr_add64(out, place + 1);
	}
}

void wr_add_section(const struct wr_encoder *encoder, const struct wr_ending_of_file *ending,
		    unsigned int feature, struct wr_bytes *out)
{
	const struct wr_meta *meta = encoder->meta;
	const struct wr_machine *machine = &meta->machine;

	switch (feature) {
	case WR_FEATURE_TRACING_DATA:
		add_formats(meta, out);
		break;
	case WR_FEATURE_BUILD_ID:
		wr_vec_each(file, &machine->build_ids)
			add_build_id(out, file);
		wr_vec_each(file, &ending->build_ids)
			add_build_id(out, file);
		break;
	case WR_FEATURE_NRCPUS:
		wr_add32(out, (uint32_t)wr_max(machine->cpus, meta->rings));
		wr_add32(out, machine->cpus);
		break;
	case WR_FEATURE_CMDLINE:
		wr_add32(out, (uint32_t)meta->command_line.count);
		wr_vec_each(word, &meta->command_line)
			add_string(out, *word);
		break;
	case WR_FEATURE_EVENT_DESC:
		add_event_names(encoder, out);
		break;
	case WR_FEATURE_SAMPLE_TIME:
		wr_add64(out, ending->first_sample);
		wr_add64(out, ending->last_sample);
		break;
	case WR_FEATURE_COMPRESSED:
		wr_add32(out, 0); // version
		wr_add32(out, COMPRESSED_WITH_ZSTD);
		wr_add32(out, 1); // level
		wr_add32(out, 1); // ratio
		wr_add32(out, WR_MOST_IN_RECORD);
		break;
	case WR_FEATURE_CLOCK_DATA:
		wr_add32(out, 1); // version
		wr_add32(out, CLOCK_MONOTONIC);
		wr_add64(out, machine->calendar.date);
		wr_add64(out, machine->calendar.time);
		break;
	case WR_FEATURE_WAITREPORT:
		wr_section_write(meta, &ending->packing, &ending->names, out);
		break;
	default:
		add_string(out, text_of(machine, feature));
	}
}
