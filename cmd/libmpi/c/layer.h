/* What the generated C and Fortran layers stand on. Each call is a number and an array of words. */

#include <stddef.h>
#include <stdint.h>
#include <time.h>

typedef intptr_t word;

/* The bits of a call's form. In a WIDE one, the integers or handles that the front stores have 64 bits. The second
 * and third bytes are a struct call's sections and written. */
enum { FORTRAN = 1, F08 = 2, WIDE = 4, SECTIONS_SHIFT = 8, WRITTEN_SHIFT = 16 };

/* shmpi_call enters Go. A function of the front has the same arguments, and passes them on unless it can finish the call. */
#define FRONT(name) int shmpi_##name(int number, int form, word *arguments)
FRONT(call);

/* A Fortran string travels as the address of its address and length. */
#define TEXT(address, length) (word)(word[]){address, (word)length}

#define WEAK_TWIN(name, twin) extern __typeof__(twin) name __attribute__((weak, alias(#twin)))

/* Fortran compilers differ in how they spell a name. pmpi_NAME_ is the one that is defined. */
#define SPELLINGS(name, NAME) \
	WEAK_TWIN(pmpi_##name, pmpi_##name##_); \
	WEAK_TWIN(pmpi_##name##__, pmpi_##name##_); \
	WEAK_TWIN(PMPI_##NAME, pmpi_##name##_); \
	WEAK_TWIN(mpi_##name, pmpi_##name##_); \
	WEAK_TWIN(mpi_##name##_, pmpi_##name##_); \
	WEAK_TWIN(mpi_##name##__, pmpi_##name##_); \
	WEAK_TWIN(MPI_##NAME, pmpi_##name##_)

/* The program's common block, however it is spelled, takes the place of ours. */
#define SENTINELS(bytes) \
	__attribute__((weak, aligned(16))) char \
		shmpi_sentinels[bytes], shmpi_sentinels_[bytes], shmpi_sentinels__[bytes], SHMPI_SENTINELS[bytes]; \
	static word sentinel_offset(void *p) { \
		char *blocks[] = {shmpi_sentinels, shmpi_sentinels_, shmpi_sentinels__, SHMPI_SENTINELS}; \
		for (int i = 0; i < 4; i++) { \
			if ((uintptr_t)p - (uintptr_t)blocks[i] < bytes) return (word)p - (word)blocks[i]; \
		} \
		return -1; \
	}

/* MPI_CONVERSION_FN_NULL is a subroutine in Fortran, and null in C. A program has its address under the first name, or under an alias. */
#define CONVERSIONS \
	void mpi_conversion_fn_null_(void), mpi_conversion_fn_null_c_(void); \
	static word conversion(void *f) { return f == (void *)mpi_conversion_fn_null_ || f == (void *)mpi_conversion_fn_null_c_ ? 0 : (word)f; }

/* The native calls, which would take longer to reach Go than to finish. */

static inline double seconds(int (*read)(clockid_t, struct timespec *)) {
	struct timespec t;
	read(CLOCK_MONOTONIC, &t);
	return (double)t.tv_sec + 1e-9 * (double)t.tv_nsec;
}

static inline double wtime(void) { return seconds(clock_gettime); }
static inline double wtick(void) { return seconds(clock_getres); }
static inline word aint_add(word base, word offset) { return (word)((uintptr_t)base + (uintptr_t)offset); }
static inline word aint_diff(word a, word b) { return (word)((uintptr_t)a - (uintptr_t)b); }
