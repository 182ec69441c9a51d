/* The cases of bench, in C: the same work, batches and output as -format go.
 *
 * usage: twin LINE_FILE BATCHES BATCH_NS [CASE BYTES]...
 *
 * LINE_FILE is 4096 zero bytes, or "-" not to time the bare cache line. */
#define _POSIX_C_SOURCE 200809L
#include <ctype.h>
#include <fcntl.h>
#include <mpi.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#define WORLD MPI_COMM_WORLD
enum { LINE_SIZE = 64, LAP = 16, MAX_WINDOW = 64, PAUSE_NS = 10000000 };
enum { TAG_DATA, TAG_LEFTWARDS, TAG_ACK };

static int rank, ranks, n; /* n is the bytes in a message */
static struct buffer { char *at; size_t len; } src, dst;
static volatile unsigned long sink;

static void require(int ok, const char *what) {
  if (ok) return;
  perror(what);
  MPI_Abort(WORLD, 1);
}

static long long nanos(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return 1000000000LL * t.tv_sec + t.tv_nsec;
}

static void produce(char *buf, size_t len, long round) {
  double v = round;
  size_t i = 0;
  for (; i + sizeof v <= len; i += LINE_SIZE) memcpy(buf + i, &v, sizeof v);
  if (i < len) buf[i] = (char)round;
}

static void consume(const char *buf, size_t len) {
  unsigned long seen = 0;
  for (size_t i = 0; i < len; i += LINE_SIZE) seen += (unsigned char)buf[i];
  sink = seen;
}

/* A shape is how many messages a buffer holds. */
enum shape { NONE, ONE, TWO, ALL, ONE_AT_ROOT, ONE_ELSEWHERE, ALL_AT_ROOT, WINDOW };

static int messages(enum shape shape) {
  int fit = (64 << 20) / (n ? n : 1);
  switch (shape) {
  case ONE: return 1;
  case TWO: return 2;
  case ALL: return ranks;
  case ONE_AT_ROOT: return rank == 0;
  case ONE_ELSEWHERE: return rank != 0;
  case ALL_AT_ROOT: return rank == 0 ? ranks : 0;
  case WINDOW: return fit < 1 ? 1 : fit > MAX_WINDOW ? MAX_WINDOW : fit;
  default: return 0;
  }
}

static struct buffer new_buffer(enum shape shape) {
  size_t len = (size_t)messages(shape) * n, words = len / sizeof(double) + 1;
  void *block = NULL;
  require(posix_memalign(&block, 4096, words * sizeof(double)) == 0, "no memory for a buffer");
  for (size_t i = 0; i < words; i++) ((double *)block)[i] = 1;
  return (struct buffer){block, len};
}

static double latency(long rounds) {
  if (rank > 1) return 0;
  long long start = nanos();
  for (long hop = 0; hop < 2 * rounds; hop++) {
    if (hop % 2 == rank) {
      produce(src.at, n, hop);
      MPI_Send(src.at, n, MPI_BYTE, !rank, TAG_DATA, WORLD);
    } else {
      MPI_Recv(dst.at, n, MPI_BYTE, !rank, TAG_DATA, WORLD, MPI_STATUS_IGNORE);
      consume(dst.at, n);
    }
  }
  return (nanos() - start) / (2.0 * rounds);
}

static double exchange(long rounds) {
  int left = (rank + ranks - 1) % ranks, right = (rank + 1) % ranks;
  MPI_Request requests[4];
  long long start = nanos();
  for (long round = 0; round < rounds; round++) {
    MPI_Irecv(dst.at, n, MPI_BYTE, left, TAG_DATA, WORLD, &requests[0]);
    MPI_Irecv(dst.at + n, n, MPI_BYTE, right, TAG_LEFTWARDS, WORLD, &requests[1]);
    produce(src.at, src.len, round);
    MPI_Isend(src.at, n, MPI_BYTE, right, TAG_DATA, WORLD, &requests[2]);
    MPI_Isend(src.at + n, n, MPI_BYTE, left, TAG_LEFTWARDS, WORLD, &requests[3]);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
    consume(dst.at, dst.len);
  }
  return (double)(nanos() - start) / rounds;
}

static double streams(int pairs, long rounds) {
  if (rank >= 2 * pairs) return 0;
  MPI_Request requests[MAX_WINDOW];
  size_t window = messages(WINDOW);
  long long start = nanos();
  for (long round = 0; round < rounds; round++) {
    if (rank < pairs) {
      for (size_t i = 0; i < window; i++) {
        produce(src.at + i * n, n, round);
        MPI_Isend(src.at + i * n, n, MPI_BYTE, rank + pairs, TAG_DATA, WORLD, &requests[i]);
      }
      MPI_Waitall(window, requests, MPI_STATUSES_IGNORE);
      MPI_Recv(NULL, 0, MPI_BYTE, rank + pairs, TAG_ACK, WORLD, MPI_STATUS_IGNORE);
    } else {
      for (size_t i = 0; i < window; i++)
        MPI_Irecv(dst.at + i * n, n, MPI_BYTE, rank - pairs, TAG_DATA, WORLD, &requests[i]);
      for (size_t i = 0; i < window; i++) {
        MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
        consume(dst.at + i * n, n);
      }
      MPI_Send(NULL, 0, MPI_BYTE, rank - pairs, TAG_ACK, WORLD);
    }
  }
  return (double)(nanos() - start) / rounds / window;
}

static double bandwidth(long rounds) { return streams(1, rounds); }
static double rate(long rounds) { return streams(ranks / 2, rounds); }

static double barrier(long rounds) {
  long long start = nanos();
  for (long left = rounds; left > 0; left--) MPI_Barrier(WORLD);
  return (double)(nanos() - start) / rounds;
}

/* COLLECTIVE defines a case that times call and the reading of its result. */
#define COLLECTIVE(name, call)                      \
  static double name(long rounds) {                 \
    long long total = 0;                            \
    for (long round = 0; round < rounds; round++) { \
      produce(src.at, src.len, round);              \
      MPI_Barrier(WORLD);                           \
      long long start = nanos();                    \
      call;                                         \
      consume(dst.at, dst.len);                     \
      total += nanos() - start;                     \
    }                                               \
    return (double)total / rounds;                  \
  }
#define SUM src.at, dst.at, n / 8, MPI_DOUBLE, MPI_SUM
#define BLOCKS src.at, n, MPI_BYTE, dst.at, n, MPI_BYTE

COLLECTIVE(scan, MPI_Scan(SUM, WORLD))
COLLECTIVE(exscan, MPI_Exscan(SUM, WORLD))
COLLECTIVE(bcast, MPI_Bcast(rank == 0 ? src.at : dst.at, n, MPI_BYTE, 0, WORLD))
COLLECTIVE(reduce, MPI_Reduce(SUM, 0, WORLD))
COLLECTIVE(allreduce, MPI_Allreduce(SUM, WORLD))
COLLECTIVE(reducescatter, MPI_Reduce_scatter_block(SUM, WORLD))
COLLECTIVE(gather, MPI_Gather(BLOCKS, 0, WORLD))
COLLECTIVE(scatter, MPI_Scatter(BLOCKS, 0, WORLD))
COLLECTIVE(allgather, MPI_Allgather(BLOCKS, WORLD))
COLLECTIVE(alltoall, MPI_Alltoall(BLOCKS, WORLD))

static const struct bench_case {
  const char *name;
  double (*run)(long rounds);
  enum shape src, dst;
} cases[] = {
    {"latency", latency, ONE, ONE},
    {"bandwidth", bandwidth, WINDOW, WINDOW},
    {"rate", rate, WINDOW, WINDOW},
    {"exchange", exchange, TWO, TWO},
    {"barrier", barrier, NONE, NONE},
    {"scan", scan, ONE, ONE},
    {"exscan", exscan, ONE, ONE},
    {"bcast", bcast, ONE_AT_ROOT, ONE_ELSEWHERE},
    {"reduce", reduce, ONE, ONE_AT_ROOT},
    {"allreduce", allreduce, ONE, ONE},
    {"reducescatter", reducescatter, ALL, ONE},
    {"gather", gather, ONE, ALL_AT_ROOT},
    {"scatter", scatter, ALL_AT_ROOT, ONE},
    {"allgather", allgather, ONE, ALL},
    {"alltoall", alltoall, ALL, ALL},
    {NULL, NULL, NONE, NONE},
};

/* Rank r alone stores to lanes[r]. NULL where the line is not timed. */
static struct { _Alignas(128) atomic_llong stamp; } (*lanes)[LAP];

static void lap(void) {
  static long long trip;
  for (int i = 0; i < LAP; i++) {
    trip++;
    if (rank == 0) atomic_store(&lanes[0][i].stamp, trip);
    for (unsigned spins = 1; atomic_load(&lanes[!rank][i].stamp) != trip; spins++)
      if (spins % 65536 == 0) sched_yield(); /* the peer may need this CPU */
    if (rank == 1) atomic_store(&lanes[1][i].stamp, trip);
  }
}

static double sample_line(void) {
  enum { LAPS = 64 };
  if (!lanes) return 0;
  lap(); /* after which both ranks are awake */
  long long start = nanos();
  for (int i = 0; i < LAPS; i++) lap();
  return (nanos() - start) / (2.0 * LAP * LAPS);
}

struct batch { double figure, took; };

static struct batch run_batch(const struct bench_case *c, long rounds) {
  MPI_Barrier(WORLD);
  long long start = nanos();
  double worst[2];
  worst[0] = c->run(rounds);
  worst[1] = nanos() - start;
  MPI_Allreduce(MPI_IN_PLACE, worst, 2, MPI_DOUBLE, MPI_MAX, WORLD);
  return (struct batch){worst[0], worst[1]};
}

static long calibrate(const struct bench_case *c, double batch_ns) {
  run_batch(c, 1); /* faults pages in */
  for (long rounds = 1;; rounds *= 4) {
    double share = run_batch(c, rounds).took / batch_ns;
    if (share >= 0.25) return rounds < share ? 1 : rounds / share;
  }
}

static void measure(const struct bench_case *c, int batches, double batch_ns) {
  src = new_buffer(c->src);
  dst = new_buffer(c->dst);
  long rounds = calibrate(c, batch_ns);
  while (batches-- > 0) {
    nanosleep(&(struct timespec){.tv_nsec = PAUSE_NS}, NULL);
    run_batch(c, rounds / 3 + 1); /* refills the caches */
    double before = sample_line();
    double figure = run_batch(c, rounds).figure;
    double after = sample_line();
    if (rank != 0) continue;
    printf("Benchmark%c%s/ranks=%d/bytes=%d\t%ld\t%.2f ns/op\t%.0f line-before-ns\t%.0f line-after-ns\n",
           toupper(c->name[0]), c->name + 1, ranks, n, rounds, figure, before, after);
  }
  free(src.at);
  free(dst.at);
}

int main(int argc, char **argv) {
  /* Nothing is written, and so no launcher wakes, while a batch runs. */
  static char output[1 << 20];
  MPI_Init(&argc, &argv);
  setvbuf(stdout, output, _IOFBF, sizeof output);
  MPI_Comm_rank(WORLD, &rank);
  MPI_Comm_size(WORLD, &ranks);
  require(argc >= 4 && ranks >= 2, "the twin needs its arguments, and 2 ranks in one world");
  if (rank < 2 && strcmp(argv[1], "-") != 0) {
    int fd = open(argv[1], O_RDWR);
    require(fd >= 0, argv[1]);
    lanes = mmap(NULL, 2 * sizeof *lanes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    require(lanes != MAP_FAILED, argv[1]);
  }
  for (int i = 4; i + 1 < argc; i += 2) {
    const struct bench_case *c = cases;
    while (c->name && strcmp(c->name, argv[i]) != 0) c++;
    require(c->name != NULL, argv[i]);
    n = atoi(argv[i + 1]);
    measure(c, atoi(argv[2]), atof(argv[3]));
  }
  fflush(stdout);
  return MPI_Finalize();
}
