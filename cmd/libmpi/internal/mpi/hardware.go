package mpi

import (
	"slices"
	"strconv"
	"strings"

	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/info"
	"github.com/shmpi/shmpi/internal/topo"
)

// resources are the values of the hint mpi_hw_resource_type, from the widest.
var resources = []string{comm.Shared: "mpi_shared_memory", comm.Package: "package", comm.NUMA: "numanode", comm.L3: "l3cache", comm.Core: "core"}

// Other libraries name these after hwloc's objects, so programs do.
const resourcePrefix = "hwloc://"

func CommSplitType(c *communicator, splitType, key int, hints *info.Info) handle {
	level := comm.Level(comm.Undefined)
	switch splitType {
	case MPI_UNDEFINED:
	case MPI_COMM_TYPE_SHARED:
		level = comm.Shared
	case MPI_COMM_TYPE_HW_GUIDED, MPI_COMM_TYPE_RESOURCE_GUIDED:
		name, _ := hints.Get("mpi_hw_resource_type")
		if i := slices.Index(resources, strings.TrimPrefix(strings.ToLower(name), resourcePrefix)); i > 0 {
			level = comm.Level(i)
		}
	case MPI_COMM_TYPE_HW_UNGUIDED:
		return c.splitUnguided(key, hints)
	default:
		raise(MPI_ERR_ARG, "no such split type as %d", splitType)
	}
	return c.made(c.SplitType(level, key, nil))
}

// splitUnguided splits at the widest level that divides the ranks.
func (c *communicator) splitUnguided(key int, hints *info.Info) handle {
	level, places := comm.Shared, c.engine().Locations()
	for level < comm.Core && !slices.ContainsFunc(places, func(l topo.Location) bool { return l[level-1] != places[0][level-1] }) {
		level++
	}
	part := got(c.SplitType(level, key, nil))
	if part != nil && part.Size() == c.Size() {
		must(part.Free())
		return MPI_COMM_NULL
	}
	if part != nil && hints != nil && hints != environment {
		must(hints.Set("mpi_hw_resource_type", resources[level]))
	}
	return c.made(part, nil)
}

// GetHwResourceInfo says for each level whether this rank runs within one domain of it.
func GetHwResourceInfo() handle {
	var pairs []string
	for level := comm.Package; level <= comm.Core; level++ {
		alone := got(self.SplitType(level, 0, nil))
		if alone != nil {
			must(alone.Free())
		}
		pairs = append(pairs, resourcePrefix+resources[level], strconv.FormatBool(alone != nil))
	}
	return newInfo(pairs...)
}
