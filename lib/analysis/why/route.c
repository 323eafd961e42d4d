/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/why/route.h"

/**
 * The last hop of a route, and the route before it. It is compared as bytes, so it has no padding.
 */
struct link {
	uint32_t before;
	uint8_t length, is_inferred;
	/** Hops are left out before this one. */
	uint16_t after_omission;
	struct wr_hop hop;
};

static const struct link *link_of(const struct wr_routes *routes, uint32_t route)
{
	static const struct link none;

	return route ? wr_pool_bytes(&routes->links, route) : &none;
}

uint32_t wr_route_extend(struct wr_routes *routes, uint32_t route, struct wr_hop hop)
{
	const struct link *last = link_of(routes, route);
	const bool is_full = last->length == WR_MOST_HOPS;
	const struct link link = { is_full ? last->before : route,
				   (uint8_t)(last->length + !is_full),
				   last->is_inferred || hop.inferred, is_full, hop };

	return wr_intern(&routes->links, &link, sizeof(link));
}

bool wr_route_is_inferred(const struct wr_routes *routes, uint32_t route)
{
	return link_of(routes, route)->is_inferred;
}

static uint32_t describe(struct wr_name_table *names, const struct link *link)
{
	const struct wr_hop *hop = &link->hop;
	// The first thread is the one that is explained, and needs no name.
	const bool is_named = link->before || !hop->place;
	WR_AUTO_FREE char *text = wr_format("%s%s%s%s", link->after_omission ? "... <- " : "",
					    is_named ? wr_name_table_text(names, hop->comm) : "",
					    is_named && hop->place ? ": " : "",
					    wr_name_table_text(names, hop->place));

	if (hop->object || hop->inferred)
		wr_append(&text, " (%s%s%s)", wr_name_table_text(names, hop->object),
			  hop->object && hop->inferred ? ", " : "",
			  hop->inferred ? "inferred" : "");
	return wr_name_table_add_text(names, text);
}

struct wr_route_words wr_route_words(const struct wr_routes *routes, struct wr_name_table *names,
				     uint32_t route)
{
	struct wr_route_words words = { link_of(routes, route)->length };

	for (size_t i = words.count; i--; route = link_of(routes, route)->before)
		words.hops[i] = describe(names, link_of(routes, route));
	return words;
}

uint32_t wr_route_text(const struct wr_routes *routes, struct wr_name_table *names, uint32_t route,
		       uint32_t last)
{
	const struct wr_route_words words = wr_route_words(routes, names, route);
	WR_AUTO_FREE char *text = NULL;

	if (!words.count)
		return 0;
	for (size_t i = 0; i < words.count; i++)
		wr_append(&text, "%s <- ", wr_name_table_text(names, words.hops[i]));
	wr_append(&text, "%s", wr_name_table_text(names, last));
	return wr_name_table_add_text(names, text);
}

void wr_routes_free(struct wr_routes *routes)
{
	wr_pool_free(&routes->links);
}
