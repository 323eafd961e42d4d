/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/requests/rounds.h"

/** A shorter sleep between two pieces is the ordinary gap within one message. */
#define LEAST_DELAY WR_MS

enum {
	/** After this many bytes, a delay is only the other side catching up. */
	BULK = 16384,
	/** Larger pieces of one size are a buffer's, and not one message each. */
	SMALL = 4096,
	/** What takes this many pauses, delays or pieces is a stream. */
	STREAM_PAUSES = 8,
	STREAM_DELAYS = 64,
	STREAM_PIECES = 4096,
	/** Fewer will do where nothing shows that the message ever ends. */
	OPEN_ENDED_PAUSES = 2,
	ONE_WAY_PIECES = 16,
	/** This many pieces alike are a message each, if the answers come in as many. */
	BATCH = 3,
	/** Traffic is multiplexed if both sides are split in this many rounds, and in one of so
	 * many. */
	LEAST_SPLIT = 3,
	SPLIT_SHARE = 20,
	/** TLS says goodbye in no more bytes than this. */
	FAREWELL = 32,
};

static bool are_alike(uint64_t a, uint64_t b)
{
	return a < SMALL && wr_max(a, b) - wr_min(a, b) <= a / 8;
}

/** True if there was a pause before it. */
static bool add_piece(struct wr_rounds *rounds, struct wr_message *message,
		      const struct wr_piece *piece)
{
	const bool is_delayed = message->pieces && piece->slept >= LEAST_DELAY;
	const bool is_paused = is_delayed && message->bytes_since_delay < BULK;

	message->sleeps += message->pieces && piece->slept;
	message->delays += is_delayed;
	message->pauses += is_paused;
	message->alike = are_alike(piece->size, message->size) ? message->alike + 1 : 1;
	message->is_repeated = piece->size == message->size;
	message->size = piece->size;
	message->bytes_since_delay = piece->size + (is_delayed ? 0 : message->bytes_since_delay);
	message->pieces++;
	if (!rounds->traffic &&
	    (message->pauses >= STREAM_PAUSES || message->delays >= STREAM_DELAYS ||
	     message->pieces >= STREAM_PIECES))
		rounds->traffic = WR_TRAFFIC_STREAM;
	return is_paused;
}

void wr_rounds_ask(struct wr_rounds *rounds, const struct wr_piece *piece)
{
	// What came before a pause was a message that needs no answer, or the asker's own delay.
	if (add_piece(rounds, &rounds->question, piece) || !rounds->request.thread)
		rounds->request =
			(struct wr_request){ piece->is_write ? piece->start : piece->end,
					     0,
					     piece->thread,
					     piece->thread,
					     piece->comm,
					     .kind = piece->is_write ? WR_SENT : WR_SERVED };
}

static bool is_often(const struct wr_rounds *rounds, uint64_t split)
{
	return split >= LEAST_SPLIT && split >= rounds->count / SPLIT_SHARE;
}

/**
 * Three signs tell that questions overlap. A batch of questions alike gets as many answers. Or it
 * is followed by fewer of the same size, as each answer makes room for one more. Or now the
 * questions and now the answers come with sleeps between them, as when many callers share the
 * connection.
 */
static bool overlaps(const struct wr_rounds *rounds)
{
	const struct wr_message *question = &rounds->question, *answer = &rounds->answer;
	// A reader may take any message in pieces of one size, so only writes tell.
	const bool sends = rounds->request.kind == WR_SENT;

	return (question->alike >= BATCH && (sends ? answer->pieces : answer->alike) >= BATCH) ||
	       (sends && question->pieces < rounds->window &&
		are_alike(question->size, rounds->window_size)) ||
	       (is_often(rounds, rounds->split_questions) &&
		is_often(rounds, rounds->split_answers));
}

void wr_rounds_answer(struct wr_rounds *rounds, const struct wr_piece *piece)
{
	struct wr_request *request = &rounds->request;
	const bool is_paused = add_piece(rounds, &rounds->answer, piece);

	if (!request->thread)
		return;
	rounds->end_before_farewell =
		(is_paused || rounds->end_before_farewell) &&
				rounds->answer.bytes_since_delay <= FAREWELL
			? (is_paused ? request->end : rounds->end_before_farewell)
			: 0;
	request->end = wr_max(piece->end, request->start);
	request->thread = piece->thread;
	request->comm = piece->comm;
	if (rounds->traffic != WR_TRAFFIC_PIPELINED && rounds->question.pieces && overlaps(rounds))
		rounds->traffic = WR_TRAFFIC_PIPELINED;
}

static bool is_one_sided(const struct wr_rounds *rounds, enum wr_round_end why)
{
	const struct wr_message *last = rounds->answer.pieces ? &rounds->answer : &rounds->question;
	const bool is_one_way = !rounds->question.pieces || !rounds->answer.pieces;
	const bool is_concluded = rounds->answer.pieces && rounds->question.pieces &&
				  (why == WR_CONNECTION_ENDS || rounds->count);

	return why != WR_NEXT_QUESTION && !is_concluded &&
	       (last->pauses >= OPEN_ENDED_PAUSES ||
		(is_one_way && last->pieces >= ONE_WAY_PIECES));
}

bool wr_rounds_end(struct wr_rounds *rounds, enum wr_round_end why, struct wr_request *ret)
{
	const struct wr_message *question = &rounds->question;
	const bool may_be_several = question->alike > rounds->answer.pieces &&
				    (question->alike >= BATCH || question->is_repeated);

	if (!rounds->traffic && is_one_sided(rounds, why))
		rounds->traffic = WR_TRAFFIC_STREAM;
	*ret = rounds->request;
	if (why == WR_CONNECTION_ENDS && rounds->end_before_farewell)
		ret->end = rounds->end_before_farewell;
	rounds->window = may_be_several ? question->alike : 0;
	rounds->window_size = question->size;
	rounds->count += ret->end != 0;
	rounds->split_questions += question->sleeps != 0;
	rounds->split_answers += rounds->answer.sleeps != 0;
	rounds->request.thread = 0;
	rounds->request.end = rounds->end_before_farewell = 0;
	rounds->question = rounds->answer = (struct wr_message){ 0 };
	return ret->thread && !rounds->traffic;
}
