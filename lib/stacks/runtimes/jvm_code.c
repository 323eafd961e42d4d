/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stacks/runtimes/jvm_code.h"

#include "base/alloc.h"

enum {
	WORD = 8,
	MOST_HEAPS = 16,
	/** In a heap's map, this marks a segment that is in no block. */
	FREE_SEGMENT = 0xff,
	/** The map of a blob of many megabytes takes fewer steps back to its start. */
	MOST_HOPS = 4096,
	LARGEST_FRAME = 1 << 17,
	LONGEST_SYMBOL = 1024,
	/** Since this version, the compressed numbers of scopes have no zero bytes. */
	SKIPS_ZERO_SINCE = 20,
};

bool wr_jvm_is_interpreter(const struct wr_jvm_tables *tables, uint64_t pc)
{
	const uint64_t queue = wr_jvm_member(tables, 0, WR_JVM_INTERPRETER);

	return queue && pc - wr_jvm_member(tables, queue, WR_JVM_QUEUE_BUFFER) <
				wr_jvm_member(tables, queue, WR_JVM_QUEUE_LIMIT);
}

/** A heap's map has a byte for each segment, which says how many to go back to its block's first.
 */
static uint64_t blob_in_heap(const struct wr_jvm_tables *tables, uint64_t heap, uint64_t pc)
{
	const uint64_t memory = heap + tables->entries[WR_JVM_HEAP_MEMORY].value;
	const uint64_t low = wr_jvm_member(tables, memory, WR_JVM_SPACE_LOW);

	if (!low || pc < low || pc >= wr_jvm_member(tables, memory, WR_JVM_SPACE_HIGH))
		return 0;

	const uint64_t map = wr_jvm_member(tables, heap + tables->entries[WR_JVM_HEAP_MAP].value,
					   WR_JVM_SPACE_LOW);
	const uint64_t shift = wr_jvm_member(tables, heap, WR_JVM_HEAP_SHIFT) % 32;
	uint64_t segment = (pc - low) >> shift;
	uint8_t back;

	for (int hops = 0; hops < MOST_HOPS; hops++, segment -= back) {
		if (!tables->process.read(tables->process.arg, map + segment, &back, 1) ||
		    back == FREE_SEGMENT || back > segment)
			return 0;
		if (!back)
			return low + (segment << shift) + tables->entries[WR_JVM_BLOCK_SIZE].value;
	}
	return 0;
}

static uint64_t blob_at(const struct wr_jvm_tables *tables, uint64_t pc)
{
	if (!wr_jvm_has(tables, WR_JVM_HEAPS))
		return blob_in_heap(tables, wr_jvm_member(tables, 0, WR_JVM_ONLY_HEAP), pc);

	const uint64_t heaps = wr_jvm_member(tables, 0, WR_JVM_HEAPS),
		       list = wr_jvm_member(tables, heaps, WR_JVM_ARRAY_DATA);
	const uint64_t count =
		wr_min(wr_jvm_member(tables, heaps, WR_JVM_ARRAY_LENGTH), MOST_HEAPS);
	uint64_t blob = 0;

	for (uint64_t i = 0; i < count && !blob; i++)
		blob = blob_in_heap(tables, wr_jvm_peek(tables, list + i * WORD, WORD), pc);
	return blob;
}

/** Where a compiled method keeps what is running at each of its calls. */
struct scopes {
	uint64_t code, places, places_end, data, metadata;
};

static struct scopes scopes_of(const struct wr_jvm_tables *tables, uint64_t blob)
{
	// Since Java 23 these lie outside the code cache.
	const bool are_apart = wr_jvm_has(tables, WR_JVM_IMMUTABLE_DATA);
	const uint64_t base = are_apart ? wr_jvm_member(tables, blob, WR_JVM_IMMUTABLE_DATA) : blob;
	const uint64_t data = wr_jvm_has(tables, WR_JVM_SCOPES_BEGIN)
				      ? wr_jvm_member(tables, blob, WR_JVM_SCOPES_BEGIN)
				      : base + wr_jvm_member(tables, blob, WR_JVM_SCOPES_OFFSET);

	return (struct scopes){
		.code = wr_jvm_has(tables, WR_JVM_CODE_BEGIN)
				? wr_jvm_member(tables, blob, WR_JVM_CODE_BEGIN)
				: blob + wr_jvm_member(tables, blob, WR_JVM_CODE_OFFSET),
		.places = base + wr_jvm_member(tables, blob, WR_JVM_PLACES_OFFSET),
		.places_end =
			are_apart ? data
				  : blob + wr_jvm_member(tables, blob, WR_JVM_PLACES_END_OFFSET),
		.data = data,
		.metadata = wr_jvm_has(tables, WR_JVM_MUTABLE_DATA)
				    ? wr_jvm_member(tables, blob, WR_JVM_MUTABLE_DATA) +
					      wr_jvm_member(tables, blob, WR_JVM_RELOCATION_SIZE)
				    : blob +
					      (are_apart ? wr_jvm_member(tables, blob,
									 WR_JVM_DATA_OFFSET)
							 : 0) +
					      wr_jvm_member(tables, blob, WR_JVM_METADATA_OFFSET),
	};
}

/** The offset of the innermost scope at exactly this address; or 0. The places are in order. */
static uint64_t scope_at(const struct wr_jvm_tables *tables, const struct scopes *scopes,
			 uint64_t pc)
{
	const uint64_t size = tables->entries[WR_JVM_PLACE_SIZE].value;
	const int64_t offset = (int64_t)(pc - scopes->code);
	uint64_t low = 0, high = size ? wr_minus(scopes->places_end, scopes->places) / size : 0;

	while (low < high) {
		const uint64_t middle = low + (high - low) / 2,
			       place = scopes->places + middle * size;
		const int64_t found = (int32_t)wr_jvm_member(tables, place, WR_JVM_PLACE_PC);

		if (found == offset)
			return wr_jvm_member(tables, place, WR_JVM_PLACE_SCOPE);
		if (found < offset)
			low = middle + 1;
		else
			high = middle;
	}
	return 0;
}

/** Up to five bytes, each worth 64 times the one before. One of 192 or more has another after it.
 */
static uint64_t take_number(const struct wr_jvm_tables *tables, uint64_t *address,
			    unsigned int least_byte)
{
	uint64_t sum = 0;

	for (unsigned int i = 0; i < 5; i++) {
		const uint64_t byte = wr_jvm_peek(tables, (*address)++, 1);

		sum += wr_minus(byte, least_byte) << 6 * i;
		if (byte < 192)
			break;
	}
	return sum;
}

/** The list counts only if it ends in the compiled method itself, which shows that it was
 * understood. */
static void find_methods(const struct wr_jvm_tables *tables, uint64_t blob, uint64_t pc,
			 struct wr_jvm_code *code)
{
	const uint64_t outer = wr_jvm_member(tables, blob, WR_JVM_BLOB_METHOD);
	const struct scopes scopes = scopes_of(tables, blob);
	// Java 8 gives the version of its HotSpot, 25, and is known by its one heap.
	const bool skips_zero = wr_jvm_has(tables, WR_JVM_HEAPS) &&
				wr_jvm_member(tables, 0, WR_JVM_VERSION) >= SKIPS_ZERO_SINCE;
	uint64_t scope = scope_at(tables, &scopes, pc);

	while (scope && code->count < WR_MOST_INLINED_METHODS) {
		uint64_t address = scopes.data + scope;

		scope = take_number(tables, &address, skips_zero);
		code->methods[code->count++] = wr_jvm_peek(
			tables,
			scopes.metadata + (take_number(tables, &address, skips_zero) - 1) * WORD,
			WORD);
	}
	if (scope || !code->count || code->methods[code->count - 1] != outer) {
		code->methods[0] = outer;
		code->count = 1;
	}
}

bool wr_jvm_code_at(const struct wr_jvm_tables *tables, uint64_t pc, struct wr_jvm_code *ret)
{
	const uint64_t blob = blob_at(tables, pc);
	char kind[16];

	if (!blob)
		return false;

	// Some stubs have -1 here.
	const uint64_t frame_size = wr_jvm_member(tables, blob, WR_JVM_BLOB_FRAME_SIZE);

	*ret = (struct wr_jvm_code){ frame_size < LARGEST_FRAME && frame_size != UINT16_MAX
					     ? (uint32_t)frame_size
					     : 0 };
	wr_jvm_text(tables, wr_jvm_member(tables, blob, WR_JVM_BLOB_NAME), kind, sizeof(kind));
	if (wr_equal(kind, "nmethod") || wr_equal(kind, "native nmethod"))
		find_methods(tables, blob, pc, ret);
	return true;
}

/** False unless it can be the name of a class or a method. */
static bool read_symbol(const struct wr_jvm_tables *tables, uint64_t symbol,
			char text[LONGEST_SYMBOL])
{
	const uint64_t length = symbol ? wr_jvm_member(tables, symbol, WR_JVM_SYMBOL_LENGTH) : 0;

	if (!length || length >= LONGEST_SYMBOL ||
	    !tables->process.read(tables->process.arg,
				  symbol + tables->entries[WR_JVM_SYMBOL_BODY].value, text, length))
		return false;
	text[length] = '\0';
	for (size_t i = 0; i < length; i++)
		if ((unsigned char)text[i] < ' ' || text[i] == ';')
			return false;
	return true;
}

char *wr_jvm_method_name(const struct wr_jvm_tables *tables, uint64_t method)
{
	const uint64_t constant = method ? wr_jvm_member(tables, method, WR_JVM_METHOD_CONST) : 0;
	const uint64_t pool = constant ? wr_jvm_member(tables, constant, WR_JVM_CONST_POOL) : 0;
	const uint64_t holder = pool ? wr_jvm_member(tables, pool, WR_JVM_POOL_HOLDER) : 0;
	const uint64_t slot = pool + tables->entries[WR_JVM_POOL_SIZE].value +
			      wr_jvm_member(tables, constant, WR_JVM_CONST_NAME) * WORD;
	char class[LONGEST_SYMBOL], name[LONGEST_SYMBOL];

	if (!holder ||
	    !read_symbol(tables, wr_jvm_member(tables, holder, WR_JVM_CLASS_NAME), class) ||
	    !read_symbol(tables, wr_jvm_peek(tables, slot, WORD), name))
		return NULL;

	// A hidden class, such as a lambda's, has its address in its name.
	char *address = strstr(class, "+0x");

	if (address)
		*address = '\0';
	for (char *slash = class; (slash = strchr(slash, '/'));)
		*slash = '.';
	return wr_format("%s.%s", class, name);
}
