/* A kernel that forbids cross-memory attach, as some containers do. */

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

static void refuse_cross_memory_attach(void) {
	struct sock_filter filter[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_process_vm_readv, 2, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_process_vm_writev, 1, 0),
		BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
		BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | EPERM),
	};
	CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
	CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){LENGTH(filter), filter}) == 0);
}

/* may_attach_to is collective. It admits the launcher's descendants first, as the library does. */
static int may_attach_to(int other) {
	static char byte;
	long places[MAX_RANKS][2];
	prctl(PR_SET_PTRACER, getppid(), 0, 0, 0);
	MPI_Allgather((long[]){getpid(), (long)&byte}, 2, MPI_LONG, places, 2, MPI_LONG, WORLD);
	return syscall(SYS_process_vm_readv, places[other][0], &(struct iovec){&byte, 1}, 1, &(struct iovec){(void *)places[other][1], 1}, 1, 0) == 1;
}
