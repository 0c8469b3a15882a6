#include "io/source.h"

#include <errno.h>
#include <poll.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

void set_fault(source *from, fault_kind kind, const char *format, ...)
{
    if (from->fault != NO_FAULT) {
        return;
    }
    from->fault = kind;
    va_list list;
    va_start(list, format);
    vsnprintf(from->problem, sizeof from->problem, format, list);
    va_end(list);
}

/* Whoever started the tool may have left the descriptor non-blocking. */
static bool wait_for_bytes(int fd)
{
    return poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, -1) >= 0;
}

static size_t read_descriptor(source *from, uint8_t *into, size_t room)
{
    while (!from->ended && from->fault == NO_FAULT) {
        const ssize_t got = read(from->fd, into, room);
        if (got >= 0) {
            from->ended = got == 0;
            return (size_t)got;
        }
        if (!(errno == EAGAIN && wait_for_bytes(from->fd)) && errno != EINTR) {
            set_fault(from, FAULT_NO_ANSWER, "%s", strerror(errno));
        }
    }
    return 0;
}

void start_source(source *from, int fd)
{
    *from = (source){.fd = fd};
    for (size_t got = 1; got > 0 && from->head_size < sizeof from->head; from->head_size += got) {
        got = read_descriptor(from, from->head + from->head_size,
                              sizeof from->head - from->head_size);
    }
}

size_t read_source(source *from, uint8_t *into, size_t room)
{
    size_t got = 0;
    if (from->taken < from->head_size) {
        const size_t left = from->head_size - (size_t)from->taken;
        got = left < room ? left : room;
        memcpy(into, from->head + from->taken, got);
    } else {
        got = read_descriptor(from, into, room);
    }
    from->taken += got;
    return got;
}
