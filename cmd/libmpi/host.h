#include <stddef.h>
#include <stdint.h>

int host_invoke(intptr_t function, intptr_t a, intptr_t b, intptr_t c, intptr_t d, intptr_t e, intptr_t f, intptr_t g);
void host_operate(intptr_t function, intptr_t in, intptr_t inout, intptr_t length, intptr_t datatype);
int host_in_operator(void);
void host_flush(void);
void host_close_at_fork(int mark);
void host_combine(int op, void *dst, const void *lower, const void *upper, size_t bytes);
