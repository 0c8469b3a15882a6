/* Runs a target on the files named, with no fuzzing engine and with every check. */
#include <stdio.h>

#include "harness.h"

static void replay(const char *path)
{
    FILE *file = fopen(path, "rb");
    if (file == NULL) {
        perror(path);
        exit(2);
    }
    buffer input = {0};
    uint8_t piece[4096];
    for (size_t size = 0; (size = fread(piece, 1, sizeof piece, file)) > 0;) {
        append(&input, (dd_bytes){piece, size});
    }
    fclose(file);
    LLVMFuzzerTestOneInput(input.size > 0 ? input.data : piece, input.size);
    free(input.data);
}

int main(int argc, char **argv)
{
    every_turn = true;
    for (int i = 1; i < argc; i++) {
        fprintf(stderr, "replaying %s\n", argv[i]);
        replay(argv[i]);
    }
    return argc > 1 ? 0 : 2;
}
