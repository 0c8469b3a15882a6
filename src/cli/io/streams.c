#include "io/streams.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli.h"
#include "io/linux.h"

struct channel {
    int fd;
    int error;
    bool is_terminal;
    size_t used;
    uint8_t buffer[8192];
};

static channel channels[] = {{.fd = STDOUT_FILENO}, {.fd = STDERR_FILENO}};
channel *const standard_output = &channels[0];
channel *const standard_error = &channels[1];

/* Any thread may have to say that memory ran out. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* Other processes share the O_NONBLOCK flag, so this waits instead of clearing it. */
int write_fully(int fd, dd_bytes bytes)
{
    for (size_t done = 0; done < bytes.size;) {
        const ssize_t written = write(fd, bytes.data + done, bytes.size - done);
        if (written >= 0) {
            done += (size_t)written;
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            return errno;
        }
    }
    return 0;
}

/* The stand-in is open only in the direction that is not used, so that its use fails. */
static bool occupy_if_closed(int fd)
{
    return fcntl(fd, F_GETFD) >= 0 || open_unusable_descriptor() == fd ||
           open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY) == fd;
}

bool prepare_standard_streams(void)
{
    standard_output->is_terminal = isatty(STDOUT_FILENO);
    standard_error->is_terminal = isatty(STDERR_FILENO);
    return occupy_if_closed(STDIN_FILENO) && occupy_if_closed(STDOUT_FILENO) &&
           occupy_if_closed(STDERR_FILENO);
}

bool is_terminal(const channel *stream)
{
    return stream->is_terminal;
}

static void flush(channel *c)
{
    c->error = c->error != 0 ? c->error : write_fully(c->fd, (dd_bytes){c->buffer, c->used});
    c->used = 0;
}

int flush_output(void)
{
    pthread_mutex_lock(&lock);
    flush(standard_output);
    const int error = standard_output->error;
    pthread_mutex_unlock(&lock);
    return error;
}

bool put_bytes(channel *stream, dd_bytes bytes)
{
    pthread_mutex_lock(&lock);
    for (size_t done = 0; done < bytes.size;) {
        const size_t room = sizeof stream->buffer - stream->used;
        const size_t size = bytes.size - done < room ? bytes.size - done : room;
        memcpy(stream->buffer + stream->used, bytes.data + done, size);
        stream->used += size;
        if (size == room || stream == standard_error ||
            (stream->is_terminal && memchr(bytes.data + done, '\n', size) != NULL)) {
            flush(stream);
        }
        done += size;
    }
    const bool is_fine = stream->error == 0;
    pthread_mutex_unlock(&lock);
    return is_fine;
}

/* A short text needs no allocation, so a lack of memory can be reported. */
int print_list(channel *stream, const char *format, va_list values)
{
    char line[1024];
    va_list again;
    va_copy(again, values);
    const size_t size = (size_t)vsnprintf(line, sizeof line, format, values);
    char *long_text = size < sizeof line ? NULL : formatted_list(format, again);
    va_end(again);
    put_bytes(stream, (dd_bytes){(const uint8_t *)(long_text != NULL ? long_text : line), size});
    free(long_text);
    return (int)size;
}

int print_to(channel *stream, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    const int size = print_list(stream, format, values);
    va_end(values);
    return size;
}

int print(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    const int size = print_list(standard_output, format, values);
    va_end(values);
    return size;
}
