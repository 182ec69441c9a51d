package main

import (
	"flag"
	"fmt"
	"image"
	"image/png"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/comm/commtest"
	"github.com/shmpi/shmpi/internal/testing/check"
	"github.com/shmpi/shmpi/internal/testing/machinetest"
)

// serial is the simulation with no tiles and no halo.
func serial(size, steps int) []float64 {
	plate := make([]float64, size*size)
	for i := range plate {
		plate[i] = initial(i/size, i%size, size)
	}
	at := func(y, x int) float64 {
		if min(y, x) < 0 || max(y, x) >= size {
			return 0
		}
		return plate[y*size+x]
	}
	for range steps {
		next := make([]float64, len(plate))
		for i := range next {
			y, x := i/size, i%size
			next[i] = diffuse(at(y, x), at(y-1, x), at(y+1, x), at(y, x-1), at(y, x+1))
		}
		plate = next
	}
	return plate
}

func TestAnyNumberOfRanksGivesTheSerialBits(t *testing.T) {
	// On four NUMA nodes, the larger grids are renumbered.
	t.Setenv("SHMPI_SYSFS", machinetest.Dir(t, machinetest.Shape{Nodes: 4, Cores: 4}.FS()))
	for _, ranks := range []int{1, 2, 3, 4, 6, 7, 16} {
		t.Run(fmt.Sprint(ranks), func(t *testing.T) {
			commtest.Run(t, ranks, func(t *testing.T, world *comm.Comm) {
				for _, size := range []int{1, 2, 5, 37} {
					plates := 0
					if plate := check.Must(simulate(world, size, 40)); plate != nil {
						check.Equal(t, plate, serial(size, 40))
						plates = 1
					}
					if plates = check.Must(collectives.ScanOne(world, plates, collectives.Sum)); world.Rank() == ranks-1 {
						check.Equal(t, plates, 1)
					}
				}
			})
		})
	}
}

func TestThePictureShowsHotDiscsAndAColdRim(t *testing.T) {
	commtest.Run(t, 1, func(t *testing.T, world *comm.Comm) {
		var stdout strings.Builder
		name := filepath.Join(t.TempDir(), "plate.png")
		check.OK(t, heat(world, []string{"-size", "100", "-steps", "50", "-o", name}, &stdout))
		if !strings.HasPrefix(stdout.String(), name+": 100×100 cells after 50 steps, SHA-256 ") {
			t.Errorf("printed %q", &stdout)
		}
		file := check.Must(os.Open(name))
		picture := check.Must(png.Decode(file)).(*image.Paletted)
		check.OK(t, file.Close())
		check.Equal(t, picture.Bounds(), image.Rect(0, 0, 100, 100))
		if disc, rim := picture.ColorIndexAt(55, 72), picture.ColorIndexAt(0, 99); disc < 240 || rim > 5 {
			t.Errorf("a disc has the shade %d, and the rim %d", disc, rim)
		}

		check.Is(t, heat(world, []string{"-size", "4", "-o", filepath.Join(name+"s", "plate.png")}, io.Discard), fs.ErrNotExist)
	})
}

func TestBadOptions(t *testing.T) {
	for _, args := range [][]string{{"-size", "0"}, {"-size", "8193"}, {"-size", "big"}, {"-steps", "-1"}, {"-colour"}, {"plate.png"}} {
		if _, err := parseOptions(args); err == nil || !strings.Contains(err.Error(), args[0]) {
			t.Errorf("%q: got the error %v", args, err)
		}
	}
	check.Is(t, check.Err(parseOptions([]string{"-h"})), flag.ErrHelp)
}
