/* MPI-IO, in the folder that is the argument. */

#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "check.h"
#include "meters.h"

enum { FRESH = MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE };

static MPI_File f;
static MPI_Status status;
static int one_host;

#define OK(call) RAISES(MPI_SUCCESS, call)
#define COUNT(type) ASK(MPI_Get_count, &status, type)
#define OFFSET(query, ...) ({ MPI_Offset offset_ = -999; OK(query(__VA_ARGS__, &offset_)); offset_; })

static void open_fresh(void) {
	OK(MPI_File_open(WORLD, "data", FRESH, MPI_INFO_NULL, &f));
	MPI_File_set_errhandler(f, MPI_ERRORS_ARE_FATAL);
}

/* on_disk reads the file without the library. */
static ssize_t on_disk(void *to, size_t length) {
	MPI_Barrier(WORLD);
	int fd = open("data", O_RDONLY);
	ssize_t n = read(fd, to, length);
	close(fd);
	MPI_Barrier(WORLD);
	return n;
}

/* The ranks take turns with runs of ints, and leave holes between the turns. */
static void interleave(int run, int hole) {
	MPI_Datatype block, tile;
	MPI_Type_contiguous(run, MPI_INT, &block);
	MPI_Type_create_resized(block, 0, (run * size + hole) * sizeof(int), &tile), MPI_Type_commit(&tile);
	MPI_File_set_view(f, rank * run * sizeof(int), MPI_INT, tile, "native", MPI_INFO_NULL);
	MPI_Type_free(&block), MPI_Type_free(&tile);
}

enum way { ALONE, TOGETHER, SPLIT, LATER, LATER_TOGETHER, WAYS };

static void move(enum way way, int writes, void *buffer, int n, MPI_Datatype type) {
	MPI_Request request = MPI_REQUEST_NULL;
	if (way == ALONE) writes ? MPI_File_write_at(f, 0, buffer, n, type, &status) : MPI_File_read_at(f, 0, buffer, n, type, &status);
	if (way == TOGETHER) writes ? MPI_File_write_at_all(f, 0, buffer, n, type, &status) : MPI_File_read_at_all(f, 0, buffer, n, type, &status);
	if (way == SPLIT && writes) MPI_File_write_at_all_begin(f, 0, buffer, n, type), MPI_File_write_at_all_end(f, buffer, &status);
	if (way == SPLIT && !writes) MPI_File_read_at_all_begin(f, 0, buffer, n, type), MPI_File_read_at_all_end(f, buffer, &status);
	if (way == LATER) writes ? MPI_File_iwrite_at(f, 0, buffer, n, type, &request) : MPI_File_iread_at(f, 0, buffer, n, type, &request);
	if (way == LATER_TOGETHER) writes ? MPI_File_iwrite_at_all(f, 0, buffer, n, type, &request) : MPI_File_iread_at_all(f, 0, buffer, n, type, &request);
	if (request != MPI_REQUEST_NULL) MPI_Wait(&request, &status);
}

/* The longest case takes several rounds of merging. The memory has gaps where the file has holes. */
static void views(int run, int turns, int hole, enum way way) {
	int n = run * turns, period = run * size + hole, total = period * turns - hole, step = hole ? 2 : 1;
	int *own = malloc(2 * (n + run) * sizeof(int)), *all = malloc(total * sizeof(int));
	MPI_Datatype type;
	MPI_Type_create_resized(MPI_INT, 0, step * sizeof(int), &type), MPI_Type_commit(&type);
	open_fresh();
	EACH(i, total) all[i] = -1;
	if (rank == 0) MPI_File_write(f, all, total, MPI_INT, &status);
	interleave(run, hole);
	EACH(i, n) own[step * i] = i / run * period + rank * run + i % run;
	long long writes = meter("file_writes");
	move(way, 1, own, n, type);
	EQUAL(COUNT(type), n);
	if (way != ALONE && way != LATER && !hole && run < 1000 && one_host) CHECK(meter("file_writes") - writes <= 1 + total / (64 << 10));
	EQUAL(on_disk(all, total * sizeof(int)), total * sizeof(int));
	EACH(i, total) EQUAL(all[i], i % period < run * size ? i : -1);

	/* A read past the end is short. */
	EACH(i, 2 * (n + run)) own[i] = -2;
	move(way, 0, own, n + run, type);
	EQUAL(COUNT(type), n);
	EACH(i, step * (n + run)) EQUAL(own[i], i % step || i / step >= n ? -2 : i / step / run * period + rank * run + i / step % run);
	MPI_File_seek(f, -1, MPI_SEEK_END);
	EQUAL(OFFSET(MPI_File_get_position, f), n - 1);
	EQUAL(OFFSET(MPI_File_get_byte_offset, f, run), (period + rank * run) * sizeof(int));
	MPI_File_close(&f);
	CHECK(f == MPI_FILE_NULL && access("data", F_OK) != 0);
	MPI_Type_free(&type), free(own), free(all);
}

/* Each call has one short run for a rank, or none. */
static void short_writes(void) {
	enum { CALLS = 30 };
	int all[CALLS * MAX_RANKS];
	open_fresh();
	MPI_File_set_size(f, CALLS * size * sizeof(int));
	long long writes = meter("file_writes");
	EACH(i, CALLS) {
		int at = i * size + (rank + i) % size;
		MPI_File_write_at_all(f, at * sizeof(int), &at, at % 7 != 0, MPI_INT, &status);
		EQUAL(COUNT(MPI_INT), at % 7 != 0);
	}
	if (size > 2 && rank > 0 && one_host) EQUAL(meter("file_writes"), writes);
	on_disk(all, sizeof all);
	EACH(at, CALLS * size) EQUAL(all[at], at % 7 ? at : 0);
	MPI_File_close(&f);
}

static void shared_pointer(void) {
	enum { ROUNDS = 50 };
	int all[MAX_RANKS * (ROUNDS + MAX_RANKS)], counts[MAX_RANKS] = {0}, own[MAX_RANKS], ordered = size * (size - 1) / 2;
	EACH(i, MAX_RANKS) own[i] = rank;
	open_fresh();
	MPI_File_set_view(f, 0, MPI_INT, MPI_INT, "internal", MPI_INFO_NULL);
	MPI_File_write_ordered(f, own, rank, MPI_INT, &status);
	EACH(i, ROUNDS) MPI_File_write_shared(f, own, 1, MPI_INT, &status);
	EQUAL(on_disk(all, sizeof all), (ordered + size * ROUNDS) * sizeof(int));
	EQUAL(OFFSET(MPI_File_get_position_shared, f), ordered + size * ROUNDS);
	EACH(i, rank) EQUAL(all[rank * (rank - 1) / 2 + i], rank);
	EACH(i, size * ROUNDS) counts[all[ordered + i]]++;
	EACH(r, size) EQUAL(counts[r], ROUNDS);
	MPI_File_seek_shared(f, 0, MPI_SEEK_SET);
	MPI_File_read_ordered_begin(f, all, rank, MPI_INT), MPI_File_read_ordered_end(f, all, &status);
	EACH(i, rank) EQUAL(all[i], rank);

	MPI_File appended;
	OK(MPI_File_open(WORLD, "data", MPI_MODE_WRONLY | MPI_MODE_APPEND, MPI_INFO_NULL, &appended));
	EQUAL(OFFSET(MPI_File_get_position, appended), OFFSET(MPI_File_get_size, f));
	EQUAL(OFFSET(MPI_File_get_position_shared, appended), OFFSET(MPI_File_get_size, f));
	MPI_File_close(&appended);
	MPI_File_set_size(f, 3), MPI_File_preallocate(f, 2);
	EQUAL(OFFSET(MPI_File_get_size, f), 3);
	MPI_File_preallocate(f, 5000), MPI_File_sync(f);
	EQUAL(OFFSET(MPI_File_get_size, f), 5000);
	MPI_File_close(&f);
}

/* Each access takes many system calls, and no read may see a part of one. */
static void atomic_mode(void) {
	enum { N = 200 };
	int own[N];
	MPI_Datatype tile;
	MPI_Type_create_resized(MPI_INT, 0, 8192, &tile), MPI_Type_commit(&tile);
	open_fresh();
	MPI_File_set_view(f, 0, MPI_INT, tile, "native", MPI_INFO_NULL);
	MPI_File_set_atomicity(f, 1);
	CHECK(ASK(MPI_File_get_atomicity, f));
	EACH(round, 20) {
		EACH(i, N) own[i] = round * size + rank;
		MPI_File_write_at(f, 0, own, N, MPI_INT, &status);
		MPI_File_read_at(f, 0, own, N, MPI_INT, &status);
		EACH(i, N) EQUAL(own[i], own[0]);
	}
	MPI_File_close(&f), MPI_Type_free(&tile);
}

static int as_byte(void *own, MPI_Datatype type, int n, void *file, MPI_Offset position, void *state) {
	EACH(i, n) ((char *)file)[i] = ((long *)own)[position + i] + *(int *)state;
	return MPI_SUCCESS;
}

static int from_byte(void *own, MPI_Datatype type, int n, void *file, MPI_Offset position, void *state) {
	EACH(i, n) ((long *)own)[position + i] = ((char *)file)[i] - *(int *)state;
	return *(int *)state ? MPI_SUCCESS : MPI_ERR_OTHER;
}

static int one_byte(MPI_Datatype type, MPI_Aint *extent, void *state) { return *extent = 1, MPI_SUCCESS; }

/* A long is shorter in these files, and a portable filetype shrinks with it. */
static void representations(const char *name, int width, int *shift) {
	long own[3] = {rank + 1, rank + 11, -1};
	unsigned char all[8 * MAX_RANKS];
	char named[MPI_MAX_DATAREP_STRING];
	MPI_Datatype tile, etype, filetype;
	MPI_Aint extent;
	MPI_Type_create_subarray(1, &size, INTS(1), &rank, MPI_ORDER_C, MPI_LONG, &tile), MPI_Type_commit(&tile);
	open_fresh();
	MPI_File_set_view(f, 0, MPI_LONG, tile, name, MPI_INFO_NULL);
	MPI_File_get_type_extent(f, tile, &extent);
	EQUAL(extent, width * size);
	MPI_File_write_all(f, own, 2, MPI_LONG, &status);
	EQUAL(on_disk(all, sizeof all), 2 * width * size);
	EACH(i, 2 * size) EQUAL(all[width * i + width - 1], i % size + 1 + i / size * 10 + *shift);
	own[0] = own[1] = 0;
	MPI_File_read_at(f, 0, own, 3, MPI_LONG, &status);
	CHECK(COUNT(MPI_LONG) == 2 && own[0] == rank + 1 && own[1] == rank + 11 && own[2] == -1);
	MPI_File_get_view(f, &(MPI_Offset){0}, &etype, &filetype, named);
	CHECK(etype == MPI_LONG && filetype != tile && strcmp(named, name) == 0);
	MPI_File_set_errhandler(f, MPI_ERRORS_RETURN);
	if (*shift) EQUAL((*shift = 0, MPI_File_read_at(f, 0, own, 1, MPI_LONG, &status)), MPI_ERR_CONVERSION);
	MPI_File_close(&f), MPI_Type_free(&tile), MPI_Type_free(&filetype);
}

static void forgive(MPI_File *file, int *code, ...) { *code = *file == MPI_FILE_NULL && *code == MPI_ERR_NO_SUCH_FILE ? MPI_SUCCESS : *code; }

static void mistakes(void) {
	MPI_File other;
	MPI_Datatype decreasing, overlapping;
	MPI_Errhandler handler;
	MPI_Type_indexed(2, INTS(1, 1), INTS(3, 0), MPI_INT, &decreasing), MPI_Type_commit(&decreasing);
	MPI_Type_indexed(2, INTS(2, 1), INTS(0, 1), MPI_INT, &overlapping), MPI_Type_commit(&overlapping);
	RAISES(MPI_ERR_NO_SUCH_FILE, MPI_File_open(WORLD, "missing", MPI_MODE_RDONLY, MPI_INFO_NULL, &f));
	RAISES(MPI_ERR_NO_SUCH_FILE, MPI_File_open(WORLD, rank == size - 1 ? "missing" : "/dev/null", MPI_MODE_RDONLY, MPI_INFO_NULL, &f));
	RAISES(MPI_ERR_BAD_FILE, MPI_File_open(WORLD, ".", MPI_MODE_RDONLY, MPI_INFO_NULL, &f));
	RAISES(MPI_ERR_AMODE, MPI_File_open(WORLD, "data", MPI_MODE_RDONLY | MPI_MODE_CREATE, MPI_INFO_NULL, &f));
	if (size > 1) RAISES(MPI_ERR_NOT_SAME, MPI_File_open(WORLD, "data", rank ? FRESH : MPI_MODE_RDWR, MPI_INFO_NULL, &f));
	RAISES(MPI_ERR_FILE, MPI_File_sync(MPI_FILE_NULL));
	MPI_File_create_errhandler(forgive, &handler), MPI_File_set_errhandler(MPI_FILE_NULL, handler);
	OK(MPI_File_delete("missing", MPI_INFO_NULL));
	MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_RETURN), MPI_Errhandler_free(&handler);

	OK(MPI_File_open(WORLD, "data", FRESH, MPI_INFO_NULL, &f));
	RAISES(MPI_ERR_FILE_EXISTS, MPI_File_open(WORLD, "data", FRESH, MPI_INFO_NULL, &other));
	RAISES(MPI_ERR_IO, MPI_File_set_view(f, 0, MPI_INT, decreasing, "native", MPI_INFO_NULL));
	RAISES(MPI_ERR_IO, MPI_File_set_view(f, 0, MPI_INT, overlapping, "native", MPI_INFO_NULL));
	RAISES(rank ? MPI_ERR_ARG : MPI_ERR_UNSUPPORTED_DATAREP, MPI_File_set_view(f, 0, MPI_INT, MPI_INT, rank ? "native" : "ebcdic", MPI_INFO_NULL));
	RAISES(rank ? MPI_SUCCESS : MPI_ERR_COUNT, MPI_File_write_at_all(f, rank, "x", rank ? 1 : -1, MPI_CHAR, &status));
	RAISES(MPI_ERR_ARG, MPI_File_read_at(f, -1, &rank, 1, MPI_INT, &status));
	MPI_File_write_at_all(f, INT64_MAX - 1000 + rank, "x", 1, MPI_CHAR, &status); /* it ends, whatever the file system says */
	MPI_File_set_size(f, 0);
	RAISES(MPI_ERR_ARG, MPI_File_seek(f, -1, MPI_SEEK_SET));
	RAISES(MPI_ERR_IO, MPI_File_read_all_end(f, NULL, &status));
	OK(MPI_File_open(WORLD, "data", MPI_MODE_RDONLY, MPI_INFO_NULL, &other));
	OK(MPI_File_set_view(other, 0, MPI_INT, overlapping, "native", MPI_INFO_NULL));
	RAISES(MPI_ERR_READ_ONLY, MPI_File_write_all(other, &rank, 1, MPI_INT, &status));
	MPI_File_close(&other);
	OK(MPI_File_open(WORLD, "data", MPI_MODE_WRONLY | MPI_MODE_SEQUENTIAL, MPI_INFO_NULL, &other));
	RAISES(MPI_ERR_UNSUPPORTED_OPERATION, MPI_File_write(other, &rank, 1, MPI_INT, &status));
	RAISES(MPI_ERR_ACCESS, MPI_File_read_shared(other, &rank, 1, MPI_INT, &status));
	OK(MPI_File_write_ordered(other, &rank, 1, MPI_INT, &status));
	OK(MPI_File_set_view(other, MPI_DISPLACEMENT_CURRENT, MPI_INT, MPI_INT, "native", MPI_INFO_NULL));
	EQUAL(OFFSET(MPI_File_get_byte_offset, other, 0), size * sizeof(int));
	MPI_File_close(&other), MPI_File_close(&f);
}

/* A device that is always full, and then a limit that lets a part through. */
static void full_disk(void) {
	enum { RUN = 8, TURNS = 100, FITTING = 40 };
	static int own[RUN * TURNS];
	MPI_Request request;
	OK(MPI_File_open(WORLD, "/dev/full", MPI_MODE_WRONLY, MPI_INFO_NULL, &f));
	interleave(RUN, 0);
	RAISES(MPI_ERR_NO_SPACE, MPI_File_write_all(f, own, LENGTH(own), MPI_INT, &status));
	EQUAL(COUNT(MPI_INT), 0);
	OK(MPI_File_iwrite_all(f, own, LENGTH(own), MPI_INT, &request));
	RAISES(MPI_ERR_NO_SPACE, MPI_Wait(&request, &status));
	OK(MPI_File_close(&f));

	OK(MPI_File_open(WORLD, "data", FRESH, MPI_INFO_NULL, &f));
	interleave(RUN, 0);
	OK(MPI_File_write_all(f, own, LENGTH(own), MPI_INT, &status)); /* the limit would bind the shared memory too */
	struct rlimit limit;
	getrlimit(RLIMIT_FSIZE, &limit);
	signal(SIGXFSZ, SIG_IGN);
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){(FITTING * RUN * size + 3) * sizeof(int), limit.rlim_max});
	EACH(together, 2) {
		RAISES(MPI_ERR_IO, (together ? MPI_File_write_at_all : MPI_File_write_at)(f, 0, own, LENGTH(own), MPI_INT, &status));
		EQUAL(COUNT(MPI_INT), FITTING * RUN + (rank ? 0 : 3));
	}
	setrlimit(RLIMIT_FSIZE, &limit);
	MPI_File_close(&f);
}

int main(int argc, char **argv) {
	CHECK(chdir(argv[1]) == 0);
	start();
	MPI_Comm host;
	MPI_Comm_split_type(WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
	one_host = ASK(MPI_Comm_size, host) == size;
	EACH(way, WAYS) EACH(hole, 2) views(1, 1, hole, way), views(3, 100, 5 * hole, way), views(10000, 3, 2000 * hole, way);
	EACH(hole, 2) views(500, 1300, hole, TOGETHER);
	short_writes();
	shared_pointer();
	atomic_mode();
	int shift = 0;
	representations("external32", 4, &shift);
	OK(MPI_Register_datarep("bytes", from_byte, as_byte, one_byte, &shift));
	RAISES(MPI_ERR_DUP_DATAREP, MPI_Register_datarep("bytes", from_byte, as_byte, one_byte, &shift));
	shift = 3;
	representations("bytes", 1, &shift);
	mistakes();
	full_disk();
	return finish();
}
