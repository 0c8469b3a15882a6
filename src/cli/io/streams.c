#include "io/streams.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

typedef struct {
    int fd;
    int error;
} channel;

static channel standard_output = {.fd = STDOUT_FILENO};
static channel standard_error = {.fd = STDERR_FILENO};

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

/* Fills a closed descriptor with an O_PATH one, which can be neither read nor written. It refers to
 * a link because /dev/null could be opened again through /dev/stdin. Without /proc that cannot
 * happen, so any file will do. */
static bool occupy_if_closed(int fd)
{
    return fcntl(fd, F_GETFD) >= 0 || open("/proc/self", O_PATH | O_NOFOLLOW) == fd ||
           open("/dev/null", O_PATH) == fd;
}

static ssize_t write_channel(void *cookie, const char *data, size_t size)
{
    channel *c = cookie;
    if (c->error == 0) {
        c->error = write_fully(c->fd, (dd_bytes){(const uint8_t *)data, size});
    }
    return c->error == 0 ? (ssize_t)size : 0;
}

/* An ordinary stream drops its buffer when a write would block. */
static FILE *waiting_stream(channel *c, int buffering)
{
    FILE *stream = must(fopencookie(c, "w", (cookie_io_functions_t){.write = write_channel}));
    setvbuf(stream, NULL, buffering, 0);
    stream->_fileno = c->fd; /* Colour depends on fileno, which would otherwise fail. */
    return stream;
}

bool prepare_standard_streams(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        if (!occupy_if_closed(fd)) {
            return false;
        }
    }
    stdout = waiting_stream(&standard_output, isatty(STDOUT_FILENO) ? _IOLBF : _IOFBF);
    stderr = waiting_stream(&standard_error, _IONBF);
    return true;
}

int finish_stdout(void)
{
    fflush(stdout);
    return standard_output.error;
}
