package join

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// A process that has joined is killed with its server, so ranks are child processes.
func TestMain(m *testing.M) {
	role := os.Getenv("JOIN_TEST_ROLE")
	if role == "" {
		os.Exit(m.Run())
	}
	ticket, err := Dial(false)
	if err != nil {
		fmt.Print(err)
		os.Exit(1)
	}
	if role == "serve" {
		serveMain(ticket)
	}
	if role == "spin" {
		ticket.Leave()
		fmt.Println("spinning")
		for i := 0; ; i++ {
			_ = i
		}
	}
	content, _ := io.ReadAll(io.NewSectionReader(ticket.Segment, 0, 100))
	flags, _ := unix.FcntlInt(ticket.Segment.Fd(), unix.F_GETFD, 0)
	fmt.Printf("rank %d, %s, cloexec %d, variable %q", ticket.Rank, content, flags, os.Getenv(SocketVariable))
	ticket.Fail(256, "why")
	ticket.Leave()
}

type recorder chan string

func (r recorder) Joined(rank int, _ bool)         { r <- fmt.Sprint("joined ", rank) }
func (r recorder) Failed(rank, code int, m string) { r <- fmt.Sprint("failed ", rank, code, " ", m) }
func (r recorder) Recorded(rank int, data []byte)  { r <- fmt.Sprint("recorded ", rank, len(data)) }
func (r recorder) Left(rank int)                   { r <- fmt.Sprint("left ", rank) }
func (r recorder) Closed(rank int)                 { r <- fmt.Sprint("closed ", rank) }
func (r recorder) Broken(err error)                { r <- err.Error() }
func (recorder) Opened(_ int, topic string, channel *os.File) {
	_, _ = channel.WriteString(topic)
	_ = channel.Close()
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func newServer(t *testing.T, uid int) (*Server, recorder) {
	segment := os.NewFile(uintptr(must(unix.MemfdCreate("test", unix.MFD_CLOEXEC))), "segment")
	must(segment.WriteString("shared"))
	events := make(recorder, 16)
	s := must(listen(Roll{Ranks: []int{0, 1}, Size: 2}, segment, Totals, events, uid))
	t.Cleanup(s.Close)
	return s, events
}

func rankCommand(address, role, rank string) *exec.Cmd {
	cmd := exec.Command(must(os.Executable()))
	cmd.Env = append(os.Environ(), "JOIN_TEST_ROLE="+role, "GOMAXPROCS=1", "GORACE=atexit_sleep_ms=0",
		SocketVariable+"="+address, RankVariable+"="+rank)
	return cmd
}

func wantOutput(t *testing.T, address, rank, want string) {
	t.Helper()
	if out, _ := rankCommand(address, "talk", rank).Output(); !strings.Contains(string(out), want) {
		t.Errorf("rank %s printed %q, want %q", rank, out, want)
	}
}

func TestConversation(t *testing.T) {
	s, events := newServer(t, os.Geteuid())
	wantOutput(t, s.Address(), "1", `rank 1, shared, cloexec 1, variable ""`)
	for _, want := range []string{"joined 1", "failed 1 1 why", "left 1", "closed 1"} {
		if got := <-events; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	wantOutput(t, s.Address(), "1", "already joined as rank 1")
	wantOutput(t, s.Address(), "2", "a job of 2 ranks has no rank 2")
	wantOutput(t, s.Address(), "-1", "has no rank -1")
	wantOutput(t, s.Address(), "x", `SHMPI_RANK="x" is not a rank`)
	s.Close()
	wantOutput(t, s.Address(), "0", "no launcher answers")
}

func TestNoLauncher(t *testing.T) {
	t.Setenv(SocketVariable, "")
	if ticket, err := Dial(false); ticket != nil || err != nil {
		t.Errorf("got %v, %v", ticket, err)
	}
}

func TestOtherUserIsRefused(t *testing.T) {
	s, events := newServer(t, os.Geteuid()+1)
	wantOutput(t, s.Address(), "0", "cannot join the job")
	if len(events) > 0 {
		t.Errorf("the server saw %q", <-events)
	}
}

func TestBadHelloCostsOnlyItsConnection(t *testing.T) {
	s, _ := newServer(t, os.Geteuid())
	for request, want := range map[string]string{
		"shmj\x09\x00 from the future":       " here, 9 there)",
		"garbage":                            "malformed",
		string(packet{kind: leave}.encode()): "malformed",
	} {
		fd := must(newSocket(0))
		if err := unix.Connect(fd, &unix.SockaddrUnix{Name: s.Address()}); err != nil {
			t.Fatal(err)
		}
		must(unix.Write(fd, []byte(request)))
		if p, _, err := receive(fd); err != nil || p.kind != refusal || !strings.Contains(p.text, want) {
			t.Errorf("%q: got %+v, %v; want a refusal with %q", request, p, err, want)
		}
		closeAll(fd)
	}
	wantOutput(t, s.Address(), "0", "rank 0, shared")
}

func TestSpinningRankDiesWithTheServer(t *testing.T) {
	s, _ := newServer(t, os.Geteuid())
	cmd := rankCommand(s.Address(), "spin", "0")
	out := must(cmd.StdoutPipe())
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	must(bufio.NewReader(out).ReadString('\n'))
	s.Close()
	if err := cmd.Wait(); err == nil || err.Error() != "signal: killed" {
		t.Errorf("the rank ended with %v", err)
	}
}
