/* What only Fortran has. The predefined callbacks are constants in C; here they are subroutines, which a program may also call. */

#include "layer.h"
#include "shared.h"

#define NULL_COPY(name, NAME) \
	void pmpi_##name##_(int *object, int *keyval, void *state, void *in, void *out, int *flag, int *ierror) { \
		*flag = *ierror = 0; \
	} \
	SPELLINGS(name, NAME)

#define DUP(name, NAME, value) \
	void pmpi_##name##_(int *object, int *keyval, void *state, value *in, value *out, int *flag, int *ierror) { \
		*out = *in, *flag = 1, *ierror = 0; \
	} \
	SPELLINGS(name, NAME)

#define NULL_DELETE(name, NAME) \
	void pmpi_##name##_(int *object, int *keyval, void *value, void *state, int *ierror) { *ierror = 0; } \
	SPELLINGS(name, NAME)

NULL_COPY(null_copy_fn, NULL_COPY_FN);
NULL_COPY(comm_null_copy_fn, COMM_NULL_COPY_FN);
NULL_COPY(type_null_copy_fn, TYPE_NULL_COPY_FN);
NULL_COPY(win_null_copy_fn, WIN_NULL_COPY_FN);
DUP(dup_fn, DUP_FN, int);
DUP(comm_dup_fn, COMM_DUP_FN, word);
DUP(type_dup_fn, TYPE_DUP_FN, word);
DUP(win_dup_fn, WIN_DUP_FN, word);
NULL_DELETE(null_delete_fn, NULL_DELETE_FN);
NULL_DELETE(comm_null_delete_fn, COMM_NULL_DELETE_FN);
NULL_DELETE(type_null_delete_fn, TYPE_NULL_DELETE_FN);
NULL_DELETE(win_null_delete_fn, WIN_NULL_DELETE_FN);

/* Only their addresses mean anything. */
void pmpi_conversion_fn_null_(void) {}
SPELLINGS(conversion_fn_null, CONVERSION_FN_NULL);
void pmpi_conversion_fn_null_c_(void) {}
SPELLINGS(conversion_fn_null_c, CONVERSION_FN_NULL_C);

/* The compiler cannot see that it does nothing, which is all that it is for. */
void pmpi_f_sync_reg_(void *buffer) {}
SPELLINGS(f_sync_reg, F_SYNC_REG);
void pmpi_f_sync_reg_f08ts_(void *buffer) {}
SPELLINGS(f_sync_reg_f08ts, F_SYNC_REG_F08TS);

void pmpi_sizeof_f08ts_(const struct descriptor *x, int *size, int *ierror) {
	*size = x->element_size;
	if (ierror) *ierror = 0;
}
SPELLINGS(sizeof_f08ts, SIZEOF_F08TS);
