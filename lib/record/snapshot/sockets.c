/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "record/snapshot/sockets.h"

#include <arpa/inet.h>
#include <inttypes.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <linux/unix_diag.h>
#include <netinet/tcp.h>
#include <unistd.h>

enum {
	/** A kernel that has left this many questions about peers unanswered is asked no more. */
	MOST_UNANSWERED = 4
};

/** The next word of a line, or "". */
static char *take_word(char **rest)
{
	char *word = *rest + strspn(*rest, " ");

	*rest = word + strcspn(word, " ");
	if (**rest)
		*(*rest)++ = '\0';
	return word;
}

static void skip_words(char **rest, int count)
{
	while (count--)
		take_word(rest);
}

static void add_socket(struct wr_socket_index *sockets, const char *inode,
		       struct wr_snapshot_descriptor socket)
{
	wr_vec_push(&sockets->list, socket);
	wr_map_set(&sockets->by_inode, strtoull(inode, NULL, 10), (uint32_t)sockets->list.count);
}

/** From "0100007F:1092": each eight digits are four bytes as this machine loads them. */
static const char *address_text(struct wr_snapshot *snapshot, const char *hex)
{
	const size_t digits = strcspn(hex, ":");
	const unsigned long port = hex[digits] ? strtoul(hex + digits + 1, NULL, 16) : 0;
	uint32_t words[4] = { 0 };
	char address[INET6_ADDRSTRLEN] = "";

	if (!port || (digits != 8 && digits != 32))
		return "";
	for (size_t i = 0; i < digits / 8; i++) {
		char word[9] = "";

		memcpy(word, hex + 8 * i, 8);
		words[i] = (uint32_t)strtoul(word, NULL, 16);
	}
	inet_ntop(digits == 8 ? AF_INET : AF_INET6, words, address, sizeof(address));

	WR_AUTO_FREE char *text = digits == 8 ? wr_format("%s:%lu", address, port)
					      : wr_format("[%s]:%lu", address, port);

	return wr_snapshot_text(snapshot, text);
}

/** "0: LOCAL REMOTE STATE QUEUES TIMER RETRIES UID TIMEOUT INODE ..." */
static void read_inet_row(struct wr_socket_index *sockets, const char *kind, char *row)
{
	struct wr_snapshot_descriptor socket = { .kind = kind };

	skip_words(&row, 1);
	socket.name = address_text(sockets->snapshot, take_word(&row));
	socket.peer = address_text(sockets->snapshot, take_word(&row));
	if (strtoul(take_word(&row), NULL, 16) == TCP_LISTEN)
		socket.peer = WR_PEER_LISTENING;
	skip_words(&row, 5);
	add_socket(sockets, take_word(&row), socket);
}

/** "ADDRESS: REFERENCES PROTOCOL FLAGS TYPE STATE INODE PATH", where the path may be missing. */
static void read_unix_row(struct wr_socket_index *sockets, const char *kind, char *row)
{
	enum {
		FLAG_ACCEPTS = 0x10000,
		STATE_CONNECTED = 3,
	};
	struct wr_snapshot_descriptor socket = { .kind = kind, .peer = "" };

	skip_words(&row, 3);

	const bool listens = strtoul(take_word(&row), NULL, 16) & FLAG_ACCEPTS;
	const bool is_datagram = strtoul(take_word(&row), NULL, 16) == SOCK_DGRAM;
	const bool is_connected = strtoul(take_word(&row), NULL, 16) == STATE_CONNECTED;
	const char *inode = take_word(&row);

	socket.name = wr_snapshot_text(sockets->snapshot, row);
	// An accepted socket has its listener's path.
	if (listens || (*socket.name && is_connected && !is_datagram))
		socket.peer = listens ? WR_PEER_LISTENING : WR_PEER_NAMELESS;
	add_socket(sockets, inode, socket);
}

static void read_tables(struct wr_socket_index *sockets, int32_t pid)
{
	static const struct {
		const char *file, *kind;
		void (*read_row)(struct wr_socket_index *sockets, const char *kind, char *row);
	} tables[] = {
		{ "tcp", "tcp", read_inet_row },   { "tcp6", "tcp", read_inet_row },
		{ "udp", "udp", read_inet_row },   { "udp6", "udp", read_inet_row },
		{ "unix", "unix", read_unix_row },
	};

	for (size_t i = 0; i < WR_COUNT(tables); i++) {
		WR_AUTO_FREE char *text = wr_system_text(
			sockets->system, "/proc/%" PRId32 "/net/%s", pid, tables[i].file);
		char *rest = text;

		strsep(&rest, "\n"); // the heading
		while (rest && *rest)
			tables[i].read_row(sockets, tables[i].kind, strsep(&rest, "\n"));
	}
}

/** A client's end has no path, and /proc does not tell its peer. The kernel's sock_diag does. */
static bool ask_for_peer(const struct wr_system *system, uint64_t inode, uint32_t *peer)
{
	const struct {
		struct nlmsghdr header;
		struct unix_diag_req body;
	} question = {
		{ sizeof(question), SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST },
		{ .sdiag_family = AF_UNIX,
		  .udiag_ino = (uint32_t)inode,
		  .udiag_show = UDIAG_SHOW_PEER,
		  .udiag_cookie = { UINT32_MAX, UINT32_MAX } },
	};
	struct {
		struct nlmsghdr header;
		struct unix_diag_msg body;
		struct nlattr attribute;
		uint32_t peer;
	} answer = { 0 };
	const int fd = wr_system_is_real(system)
			       ? socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_SOCK_DIAG)
			       : -1;

	if (fd < 0)
		return false;
	if (send(fd, &question, sizeof(question), 0) > 0)
		recv(fd, &answer, sizeof(answer), MSG_DONTWAIT);
	close(fd);
	if (answer.header.nlmsg_type != SOCK_DIAG_BY_FAMILY)
		return false;
	*peer = answer.attribute.nla_type == UNIX_DIAG_PEER ? answer.peer : 0;
	return true;
}

static const struct wr_snapshot_descriptor *find(const struct wr_socket_index *sockets,
						 uint64_t inode)
{
	const uint32_t place = inode ? wr_map_get(&sockets->by_inode, inode) : 0;

	return place ? &sockets->list.data[place - 1] : NULL;
}

void wr_socket_index_describe(struct wr_socket_index *sockets, int32_t pid, uint64_t inode,
			      struct wr_snapshot_descriptor *descriptor)
{
	WR_AUTO_FREE char *link = wr_system_link(sockets->system, "/proc/%" PRId32 "/ns/net", pid);
	const uint32_t known = wr_pool_count(&sockets->namespaces);

	if (wr_intern_text(&sockets->namespaces, link ? link : "unknown") > known)
		read_tables(sockets, pid);

	const struct wr_snapshot_descriptor *socket = find(sockets, inode);

	descriptor->kind = socket ? socket->kind : "socket";
	if (!socket)
		return;
	descriptor->name = socket->name;
	descriptor->peer = socket->peer;
	// Without its module the kernel never answers, and looks for that anew each time.
	if (!wr_equal(socket->kind, "unix") || *socket->name ||
	    (!sockets->answers && sockets->questions >= MOST_UNANSWERED))
		return;

	uint32_t peer_inode = 0;

	sockets->questions++;
	sockets->answers += ask_for_peer(sockets->system, inode, &peer_inode);

	const struct wr_snapshot_descriptor *peer = find(sockets, peer_inode);

	descriptor->peer = peer ? peer->name : "";
}

void wr_socket_index_free(struct wr_socket_index *sockets)
{
	wr_pool_free(&sockets->namespaces);
	wr_vec_free(&sockets->list);
	wr_map_free(&sockets->by_inode);
}
