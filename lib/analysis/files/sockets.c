/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/files/sockets.h"

#include <arpa/inet.h>

#include "linux/sockets.h"

struct address_text {
	char text[INET6_ADDRSTRLEN + sizeof("[]:65535")];
};

/** Gives the end. With a connection for each request, printf() would take most of the time. */
static char *put_number(char *at, uint16_t number, char after)
{
	char *end = at + 1 + (number > 9) + (number > 99) + (number > 999) + (number > 9999);

	for (char *digit = end; digit > at; number /= 10)
		*--digit = (char)('0' + number % 10);
	*end = after;
	return end + 1;
}

static struct address_text format_address(bool ipv6, const uint8_t *address, uint16_t port)
{
	struct address_text result = { "[" };
	char *at = result.text;

	if (ipv6) {
		inet_ntop(AF_INET6, address, at + 1, INET6_ADDRSTRLEN);
		at = stpcpy(at + strlen(at), "]:");
	}
	for (size_t i = 0; !ipv6 && i < 4; i++)
		at = put_number(at, address[i], i < 3 ? '.' : ':');
	put_number(at, port, '\0');
	return result;
}

/** 0 until the socket has a port. */
static uint32_t add_address(struct wr_name_table *names, bool ipv6, const uint8_t *address,
			    uint16_t port)
{
	return port ? wr_name_table_add_text(names, format_address(ipv6, address, port).text) : 0;
}

uint32_t wr_socket_address(struct wr_name_table *names, const uint8_t *bytes, size_t size,
			   bool swap)
{
	if (size < 4)
		return 0;

	const uint16_t family = wr_load16(bytes, swap), port = (uint16_t)(bytes[2] << 8 | bytes[3]);
	char path[WR_UNIX_PATH_MAX + 1] = "";

	if (family == WR_AF_INET && size >= 8)
		return add_address(names, false, bytes + 4, port);
	if (family == WR_AF_INET6 && size >= 24)
		return add_address(names, true, bytes + 8, port);
	if (family != WR_AF_UNIX)
		return 0;
	memcpy(path, bytes + 2, wr_min(size - 2, WR_UNIX_PATH_MAX));
	// An abstract name starts with a NUL.
	if (!*path)
		*path = '@';
	return wr_name_table_add_text(names, path);
}

static uint32_t text_of(struct wr_sockets *sockets, bool ipv6, const uint8_t *address,
			uint16_t port)
{
	if (ipv6 || !port)
		return add_address(sockets->names, ipv6, address, port);

	const uint64_t key = wr_pair(wr_load32(address, false), port);
	uint32_t text = wr_map_get(&sockets->texts, key);

	if (!text)
		wr_map_set(&sockets->texts, key,
			   text = add_address(sockets->names, false, address, port));
	return text;
}

static uint32_t local_of(struct wr_sockets *sockets, const struct wr_event *event)
{
	return text_of(sockets, event->socket.ipv6, event->socket.local, event->socket.local_port);
}

static uint32_t remote_of(struct wr_sockets *sockets, const struct wr_event *event)
{
	return text_of(sockets, event->socket.ipv6, event->socket.remote,
		       event->socket.remote_port);
}

/** Whether the syscall that the thread is in can have made this change of state. */
static bool is_callers(const struct wr_event *event, enum wr_descriptor_action action)
{
	const uint32_t from = event->socket.old_state, to = event->socket.new_state;

	if (event->context != WR_IN_TASK)
		return false;
	if (action == WR_ACTION_CLOSE || action == WR_ACTION_SHUTDOWN)
		return from == WR_TCP_ESTABLISHED || from == WR_TCP_CLOSE_WAIT ||
		       from == WR_TCP_LISTEN;
	return action == WR_ACTION_CONNECT ? to == WR_TCP_SYN_SENT
					   : action == WR_ACTION_LISTEN && to == WR_TCP_LISTEN;
}

/** The change is that of `file`, which so gets its addresses. */
static void take_own(struct wr_sockets *sockets, const struct wr_event *event, struct wr_file *file)
{
	const uint32_t from = event->socket.old_state, to = event->socket.new_state;

	// As a listener closes, it drops the connections that it has not accepted.
	if ((file->socket.listening && to != WR_TCP_LISTEN) || file->guessed ||
	    !wr_file_learn(file, (struct wr_file_clue){ WR_FILE_SOCKET, "tcp" }, WR_EITHER_WAY))
		return;
	file->socket.local = local_of(sockets, event);
	file->socket.remote = remote_of(sockets, event);
	file->socket.identity = event->socket.socket;
	file->socket.listening = from == WR_TCP_LISTEN || to == WR_TCP_LISTEN;
	file->guessed_peer = false;
	if (to == WR_TCP_LISTEN) {
		wr_map_set(&sockets->listening, file->socket.local, file->id);
	} else if (to == WR_TCP_SYN_SENT) {
		file->socket.connected_out = true;
		wr_map_set(&sockets->connecting, event->socket.socket, file->id);
	}
}

static struct wr_file *file_in(const struct wr_sockets *sockets, const struct wr_map *map,
			       uint64_t key)
{
	const uint32_t id = wr_map_get(map, key);

	return id ? sockets->files->all.data[id - 1] : NULL;
}

static struct wr_file *listener_at(const struct wr_sockets *sockets, const struct wr_event *event,
				   const uint8_t *address)
{
	const struct address_text name =
		format_address(event->socket.ipv6, address, event->socket.local_port);
	const uint32_t text = wr_pool_find(&sockets->names->texts, name.text, strlen(name.text));
	struct wr_file *file = text ? file_in(sockets, &sockets->listening, text) : NULL;

	return file && file->descriptors && file->socket.listening && file->socket.local == text
		       ? file
		       : NULL;
}

/** A connection has been established: queue it for the listener that will accept it. */
static void take_arrival(struct wr_sockets *sockets, const struct wr_event *event)
{
	static const uint8_t anywhere[16];
	struct wr_file *listener = listener_at(sockets, event, event->socket.local);

	if (!listener && !(listener = listener_at(sockets, event, anywhere)))
		return;
	// Either the queue is empty, or something that is not recorded takes from it.
	if (listener->accepted == listener->arrivals.count ||
	    listener->arrivals.count >= WR_SOMAXCONN) {
		listener->incomplete |= listener->accepted != listener->arrivals.count;
		listener->accepted = listener->arrivals.count = 0;
	}
	wr_vec_push(&listener->arrivals,
		    (struct wr_arrival){ local_of(sockets, event), remote_of(sockets, event) });
}

/** A socket that connects gets its own port only after its first change of state. */
static void take_port(struct wr_sockets *sockets, const struct wr_event *event)
{
	struct wr_file *file = file_in(sockets, &sockets->connecting, event->socket.socket);

	if (!file)
		return;
	if (file->socket.identity == event->socket.socket && !file->socket.local &&
	    file->socket.remote == remote_of(sockets, event)) {
		file->socket.local = local_of(sockets, event);
		file->socket.connected_at = event->time;
	}
	wr_map_set(&sockets->connecting, event->socket.socket, 0);
}

void wr_sockets_note(struct wr_sockets *sockets, const struct wr_event *event,
		     enum wr_descriptor_action action, struct wr_file *file)
{
	if (file && is_callers(event, action))
		take_own(sockets, event, file);
	else if (event->socket.old_state == WR_TCP_SYN_SENT)
		take_port(sockets, event);
	else if (event->socket.old_state == WR_TCP_SYN_RECEIVED &&
		 event->socket.new_state == WR_TCP_ESTABLISHED && sockets->listening.count)
		take_arrival(sockets, event);
}

void wr_socket_accept(struct wr_file *listener, struct wr_file *accepted, bool sees_all)
{
	const size_t queued = listener->arrivals.count - listener->accepted;

	listener->socket.listening = true;
	accepted->socket.accepted = true;
	accepted->socket.protocol = listener->socket.protocol;
	accepted->socket.listener =
		listener->socket.local ? listener->socket.local : listener->name;
	if (!queued)
		return;

	const struct wr_arrival arrival = listener->arrivals.data[listener->accepted++];

	accepted->socket.local = arrival.local;
	accepted->socket.remote = arrival.remote;
	// Of several, another thread may have taken the first and have yet to return.
	accepted->guessed_peer = !sees_all || listener->incomplete || queued > 1;
}

/** 0 for a Unix socket's path. */
static unsigned long port_of(const struct wr_sockets *sockets, uint32_t address)
{
	const char *colon = strrchr(wr_name_table_text(sockets->names, address), ':');

	return colon ? strtoul(colon + 1, NULL, 10) : 0;
}

/** The text of a known listener, in any process, that takes connections to an address; or 0. */
static uint32_t listener_for(const struct wr_sockets *sockets, uint32_t address)
{
	static const uint8_t anywhere[16];
	uint32_t text = address;

	for (int ipv6 = 0; ipv6 < 2 && !wr_map_get(&sockets->listening, text); ipv6++) {
		const struct address_text name =
			format_address(ipv6, anywhere, (uint16_t)port_of(sockets, address));

		text = wr_pool_find(&sockets->names->texts, name.text, strlen(name.text));
	}
	return text && wr_map_get(&sockets->listening, text) ? text : 0;
}

/** Of the ports that Linux hands out, connect() gets the even ones and bind() the odd ones. */
static bool is_client_of(unsigned long port, unsigned long other)
{
	return port >= WR_FIRST_EPHEMERAL_PORT &&
	       (other < WR_FIRST_EPHEMERAL_PORT || (port % 2 == 0 && other % 2 == 1));
}

/** The snapshot takes a connection for outgoing unless its own process has the listener. */
static void settle_side(const struct wr_sockets *sockets, struct wr_file *file)
{
	const uint32_t local = file->socket.local, remote = file->socket.remote;

	file->socket.listener = listener_for(sockets, local);
	if (!file->socket.listener &&
	    (listener_for(sockets, remote) ||
	     is_client_of(port_of(sockets, local), port_of(sockets, remote))))
		return;
	file->socket.connected_out = false;
	if (!file->socket.listener &&
	    is_client_of(port_of(sockets, remote), port_of(sockets, local)))
		file->socket.listener = local;
}

enum wr_socket_side wr_socket_side(const struct wr_sockets *sockets, struct wr_file *socket)
{
	if (socket->snapshot_time && socket->socket.connected_out && socket->socket.protocol &&
	    wr_equal(socket->socket.protocol, "tcp"))
		settle_side(sockets, socket);
	if (socket->socket.listening)
		return WR_SIDE_LISTENS;
	if (socket->socket.accepted || socket->socket.listener)
		return WR_SIDE_ANSWERS;
	return socket->socket.connected_out ? WR_SIDE_ASKS : WR_SIDE_UNKNOWN;
}

bool wr_socket_may_reach(const struct wr_sockets *sockets, const struct wr_file *socket,
			 uint32_t listener)
{
	const uint32_t remote = socket->socket.remote;

	if (!remote || !listener || remote == listener)
		return true;
	// A listener may be bound to any address.
	return port_of(sockets, remote) && port_of(sockets, remote) == port_of(sockets, listener);
}

void wr_sockets_free(struct wr_sockets *sockets)
{
	wr_map_free(&sockets->connecting);
	wr_map_free(&sockets->listening);
	wr_map_free(&sockets->texts);
}
