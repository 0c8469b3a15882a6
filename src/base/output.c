#include "base/output.h"

void dd_flush(dd_output *out)
{
    if (out->size > 0 && !out->sink.write(out->sink.context, dd_gathered(out))) {
        dd_abandon(out->task, DD_STOPPED);
    }
    out->size = 0;
}

void dd_append(dd_output *out, dd_bytes bytes)
{
    for (size_t start = 0; start < bytes.size; start += DD_OUTPUT_CHUNK) {
        const size_t size = dd_min(bytes.size - start, DD_OUTPUT_CHUNK);
        dd_commit(out, dd_put_bytes(dd_reserve(out, size), dd_slice(bytes, start, start + size)));
    }
}

void dd_append_byte(dd_output *out, uint8_t byte)
{
    dd_append(out, (dd_bytes){&byte, 1});
}

void dd_append_u64(dd_output *out, uint64_t value)
{
    dd_commit(out, dd_put_u64(dd_reserve(out, sizeof value), value));
}

void dd_append_number(dd_output *out, uint64_t value)
{
    dd_commit(out, dd_put_number(dd_reserve(out, DD_LONGEST_NUMBER), value));
}

void dd_append_string(dd_output *out, dd_bytes string)
{
    dd_append_number(out, string.size);
    dd_append(out, string);
}

void dd_append_text(dd_output *out, const char *format, ...)
{
    char line[512];
    dd_text text = dd_text_in(line, sizeof line);
    va_list arguments;
    va_start(arguments, format);
    dd_print_list(&text, format, arguments);
    va_end(arguments);
    dd_append(out, dd_bytes_of(line));
}

dd_bytes dd_format_bytes(dd_task *task, const char *format, ...)
{
    dd_excerpt buffer;
    dd_text text = dd_text_in(buffer.text, sizeof buffer.text);
    va_list arguments;
    va_start(arguments, format);
    dd_print_list(&text, format, arguments);
    va_end(arguments);
    const size_t size = strlen(buffer.text);
    return (dd_bytes){memcpy(dd_alloc(task, size, 1), buffer.text, size), size};
}

void dd_append_big_endian(dd_output *out, size_t size, uint64_t value)
{
    dd_commit(out, dd_put_big_endian(dd_reserve(out, size), size, value));
}
