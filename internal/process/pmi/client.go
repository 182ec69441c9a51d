// Package pmi starts a rank under another launcher: one that serves PMI-1, as Hydra, Slurm's pmi2 and Flux do.
package pmi

import (
	"bufio"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"syscall"

	"github.com/shmpi/shmpi/internal/sys/nofork"
)

// DescriptorVariable holds the rank's connection to its launcher.
const DescriptorVariable = "PMI_FD"

// longestLine is past anything that the protocol allows.
const longestLine = 4096

// A Client is one rank's connection to its launcher. It has one request open at a time.
type Client struct {
	Rank, Size, AppNum int

	conn    io.Writer
	answers *bufio.Scanner
	store   string
}

// Dial returns nil, nil unless the environment names a launcher.
// It clears the variable, so that this process's own children start alone.
func Dial() (*Client, error) {
	if os.Getenv(DescriptorVariable) == "" {
		return nil, nil
	}
	var numbers [3]int
	for i, name := range []string{DescriptorVariable, "PMI_RANK", "PMI_SIZE"} {
		var err error
		if numbers[i], err = strconv.Atoi(os.Getenv(name)); err != nil || numbers[i] < 0 {
			return nil, fmt.Errorf("%s=%q is not a number", name, os.Getenv(name))
		}
	}
	if err := os.Unsetenv(DescriptorVariable); err != nil {
		return nil, err
	}
	syscall.CloseOnExec(numbers[0])
	file := os.NewFile(uintptr(numbers[0]), DescriptorVariable)
	nofork.Mark(file)
	return newClient(file, numbers[1], numbers[2])
}

func newClient(conn io.ReadWriter, rank, size int) (*Client, error) {
	if rank >= size {
		return nil, fmt.Errorf("PMI: a job of %d ranks has no rank %d", size, rank)
	}
	c := &Client{Rank: rank, Size: size, conn: conn, answers: bufio.NewScanner(conn)}
	c.answers.Buffer(nil, longestLine)
	if _, err := c.ask("response_to_init", "cmd=init pmi_version=1 pmi_subversion=1"); err != nil {
		return nil, err
	}
	answer, err := c.ask("my_kvsname", "cmd=get_my_kvsname")
	if err != nil {
		return nil, err
	}
	c.store = answer["kvsname"]
	answer, err = c.ask("appnum", "cmd=get_appnum")
	appNum, _ := strconv.Atoi(answer["appnum"])
	c.AppNum = max(appNum, 0) // Slurm says -1
	return c, err
}

func (c *Client) ask(want, request string) (map[string]string, error) {
	command, _, _ := strings.Cut(request, " ") // the rest may hold a secret
	if _, err := io.WriteString(c.conn, request+"\n"); err != nil {
		return nil, fmt.Errorf("PMI %s: %w", command, err)
	}
	if !c.answers.Scan() {
		return nil, fmt.Errorf("PMI %s: %w", command, errors.Join(errors.New("the launcher gave no answer"), c.answers.Err()))
	}
	answer := map[string]string{}
	for pair := range strings.FieldsSeq(c.answers.Text()) {
		key, value, _ := strings.Cut(pair, "=")
		answer[key] = value
	}
	if rc := answer["rc"]; answer["cmd"] != want || rc != "" && rc != "0" {
		return nil, fmt.Errorf("PMI %s: the launcher answered cmd=%s rc=%s %s", command, answer["cmd"], rc, answer["msg"])
	}
	return answer, nil
}

// offer publishes a value, unless it is nil, and waits until every rank has made the call.
// The value travels as hex, because Hydra takes a backslash for an escape.
func (c *Client) offer(topic string, value []byte) error {
	if value != nil {
		if _, err := c.ask("put_result", fmt.Sprintf("cmd=put kvsname=%s key=shmpi-%s-%d value=%x", c.store, topic, c.Rank, value)); err != nil {
			return err
		}
	}
	_, err := c.ask("barrier_out", "cmd=barrier_in")
	return err
}

func (c *Client) fetch(topic string, rank int) ([]byte, error) {
	answer, err := c.ask("get_result", fmt.Sprintf("cmd=get kvsname=%s key=shmpi-%s-%d", c.store, topic, rank))
	if err != nil {
		return nil, err
	}
	return hex.DecodeString(answer["value"])
}

// Allgather returns every rank's value, of a few hundred bytes at most. Each topic serves once.
func (c *Client) Allgather(topic string, mine []byte) (values [][]byte, err error) {
	err = c.offer(topic, mine)
	for rank := 0; rank < c.Size && err == nil; rank++ {
		var value []byte
		value, err = c.fetch(topic, rank)
		values = append(values, value)
	}
	return values, err
}

// UniverseSize is 0 if the launcher does not know.
func (c *Client) UniverseSize() int {
	answer, _ := c.ask("universe_size", "cmd=get_universe_size")
	size, _ := strconv.Atoi(answer["size"])
	return max(size, 0)
}

// Leave tells the launcher that this rank's exit is no failure.
func (c *Client) Leave() {
	_, _ = c.ask("finalize_ack", "cmd=finalize") // a launcher that has gone needs no telling
}

// Fail ends the job. The protocol has no room for the message, so it goes to standard error.
func (c *Client) Fail(code int, message string) {
	fmt.Fprintf(os.Stderr, "%s: rank %d: %s\n", os.Args[0], c.Rank, strings.TrimPrefix(message, fmt.Sprintf("rank %d: ", c.Rank)))
	drainOutput()
	_, _ = fmt.Fprintf(c.conn, "cmd=abort exitcode=%d\n", code) // the exit says the same
}
