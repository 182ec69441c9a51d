#include "funcdata.h"

// The prologue finds that the frame does not fit, and doubles the stack until it does.
TEXT ·ReserveStack(SB), 0, $1048576-0
	NO_LOCAL_POINTERS
	RET
