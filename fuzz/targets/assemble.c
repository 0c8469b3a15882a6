/* Text is refused with a line and a reason, or gives bytes that decode. Whatever decodes comes
 * back through the text form unchanged. */
#include "cli/formats/text_form.h"
#include "harness.h"

static bool take_piece(void *context, uint8_t *into, size_t *size)
{
    dd_bytes *left = context;
    *size = *size < left->size ? *size : left->size;
    if (*size > 0) {
        memcpy(into, left->data, *size);
        *left = (dd_bytes){left->data + *size, left->size - *size};
    }
    return true;
}

static bool write_stream(void *stream, dd_bytes bytes)
{
    return fwrite(bytes.data, 1, bytes.size, stream) == bytes.size;
}

static dd_status assemble_text(dd_bytes text, assembly *result)
{
    return read_text_form((text_source){take_piece, &text}, result);
}

/* Returns whether the bytes decode. */
static bool check_identity(dd_bytes profile)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    REQUIRE(stream != NULL);
    const bool decodes = write_text_form((dd_sink){write_stream, stream}, profile, NULL) == DD_OK;
    fclose(stream);
    if (decodes) {
        assembly again;
        REQUIRE(assemble_text((dd_bytes){(const uint8_t *)text, size}, &again) == DD_OK);
        REQUIRE(dd_same_bytes((dd_bytes){again.data, again.size}, profile));
        free(again.data);
    }
    free(text);
    return decodes;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const dd_bytes input = {data, size};
    assembly result;
    const dd_status status = assemble_text(input, &result);
    if (status == DD_OK) {
        REQUIRE(result.size <= 100 + size && check_identity((dd_bytes){result.data, result.size}));
    } else {
        REQUIRE(status == DD_INVALID && result.line >= 1 && result.line <= size + 1);
        REQUIRE(result.problem[0] != '\0');
        require_safe_text(dd_bytes_of(result.problem), false);
        check_identity(input);
    }
    free(result.data);
    return 0;
}
