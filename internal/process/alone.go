package process

import (
	"fmt"
	"os"
	"strconv"

	"github.com/shmpi/shmpi/internal/launch/join"
)

// aloneVariable lets a process be a job of its own, whatever started it.
const aloneVariable = "SHMPI_ALONE"

// strangers are the launchers whose protocols shmpi does not speak, by the variables that hold a job's size and a rank.
// A batch script has none of these: only the processes of a parallel step do.
var strangers = []struct{ size, rank, name, remedy string }{
	{"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK", "Open MPI's mpirun", "shmrun, or the mpirun that is installed beside it"},
	{"SLURM_STEP_NUM_TASKS", "", "srun", "srun --mpi=pmi2, or shmrun --scheduler-hosts"},
	{"PMI_SIZE", "PMI_ID", "a PMI launcher that gave it no descriptor", "shmrun, or Hydra without -pmi-port"},
	{"MV2_COMM_WORLD_SIZE", "", "mpirun_rsh", "shmrun"},
	{"JSM_NAMESPACE_SIZE", "", "jsrun", "shmrun --scheduler-hosts"},
	{"PALS_LOCAL_SIZE", "PALS_RANKID", "PALS", "shmrun --scheduler-hosts"},
	{"", "ALPS_APP_PE", "aprun", "shmrun --scheduler-hosts"},
	{"PMIX_SIZE", "PMIX_RANK", "a PMIx launcher", "shmrun"},
}

// checkAlone refuses to be one of several processes that would each believe that it is the whole job.
func checkAlone() error {
	// A rank's own child inherits such variables, and so does all that is typed at the shell of srun --pty.
	if os.Getenv(aloneVariable) != "" || os.Getenv(join.RankVariable) != "" {
		return nil
	}
	for _, s := range strangers {
		size, _ := strconv.Atoi(os.Getenv(s.size))
		rank, _ := strconv.Atoi(os.Getenv(s.rank))
		if (size > 1 || rank > 0) && (s.name != "srun" || os.Getenv("SLURM_PTY_PORT") == "") {
			return fmt.Errorf("this is one of several processes from %s, whose protocol shmpi does not speak: use %s; or set %s=1 to run each as a job of one rank",
				s.name, s.remedy, aloneVariable)
		}
	}
	return nil
}
