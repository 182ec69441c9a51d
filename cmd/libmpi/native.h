#include <stddef.h>
#include <stdint.h>

int native_invoke(intptr_t function, intptr_t a, intptr_t b, intptr_t c, intptr_t d, intptr_t e, intptr_t f, intptr_t g);
void native_operate(intptr_t function, intptr_t in, intptr_t inout, intptr_t length, intptr_t datatype);
int native_in_operator(void);
void native_flush(void);
void native_close_at_fork(int mark);
void native_combine(int op, void *dst, const void *lower, const void *upper, size_t bytes);
