/* glibc's checked forms of some functions, which Debian's static libraries call and musl lacks. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int __vsnprintf_chk(char *text, size_t size, int flag, size_t room, const char *format,
                    va_list values);
int __snprintf_chk(char *text, size_t size, int flag, size_t room, const char *format, ...);
int __fprintf_chk(FILE *stream, int flag, const char *format, ...);
char *__strncpy_chk(char *to, const char *from, size_t size, size_t room);

static size_t within(size_t size, size_t room)
{
    if (size > room) {
        abort();
    }
    return size;
}

int __vsnprintf_chk(char *text, size_t size, int flag, size_t room, const char *format,
                    va_list values)
{
    (void)flag;
    return vsnprintf(text, within(size, room), format, values);
}

int __snprintf_chk(char *text, size_t size, int flag, size_t room, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    const int length = __vsnprintf_chk(text, size, flag, room, format, values);
    va_end(values);
    return length;
}

int __fprintf_chk(FILE *stream, int flag, const char *format, ...)
{
    (void)flag;
    va_list values;
    va_start(values, format);
    const int length = vfprintf(stream, format, values);
    va_end(values);
    return length;
}

char *__strncpy_chk(char *to, const char *from, size_t size, size_t room)
{
    return strncpy(to, from, within(size, room));
}
