package process

import (
	"runtime"
	"strings"
	"time"

	"github.com/shmpi/shmpi/internal/elem/value"
	"github.com/shmpi/shmpi/internal/launch/join"
	"github.com/shmpi/shmpi/internal/observe"
	"github.com/shmpi/shmpi/internal/observe/profile"
)

const (
	// lockPatience is well within the launcher's patience for an answer.
	lockPatience = 500 * time.Millisecond
	mostStacks   = 1 << 20 // bytes
)

// serveLauncher answers the launcher's questions until Finalize, and records calls if
// the launcher wishes. It returns the function that sends the last record.
func serveLauncher(ticket *join.Ticket) (finish func()) {
	flush, finish := func() {}, func() {}
	if ticket.Wish != join.Nothing {
		recorder := profile.NewRecorder(ticket.Wish == join.EveryCall, func(b *profile.Batch) { ticket.Record(value.Plain(b)) })
		observe.Add(recorder.Record)
		flush, finish = recorder.Flush, recorder.Close
	}
	go ticket.Serve(func(question string) []byte {
		flush() // the launcher may be about to end the job
		var stacks string
		if question == join.WithStacks {
			stacks = otherStacks()
		}
		snapshot := Engine.Snapshot(lockPatience)
		snapshot.Stacks = stacks
		return value.Plain(snapshot)
	})
	return finish
}

// otherStacks leaves out the calling goroutine, which comes first.
func otherStacks() string {
	buf := make([]byte, mostStacks)
	n := runtime.Stack(buf, true)
	_, stacks, _ := strings.Cut(string(buf[:n]), "\n\n")
	if n == len(buf) {
		stacks += "\n... and more"
	}
	return stacks
}
