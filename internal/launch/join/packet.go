// Package join is how a rank enters the job that a launcher started it for.
//
// The launcher listens on an abstract SOCK_SEQPACKET socket that the environment
// names. Each side checks the other's user id, and then:
//
//	rank                      launcher
//	hello(rank, text) ->      the text is empty, or says that the rank has to call MPI_Finalize
//	                  <-      welcome(wish, assignment), with the segment and a lifeline; or refusal(reason)
//	record(data)      ->      as often as it takes, if the launcher wishes
//	                  <-      question(id, text), at any time
//	answer(id, data)  ->
//	fail(code, why)   ->      optional
//	leave             ->      optional
//	                  <-      release, once every rank has left or ended, if some have left by MPI_Finalize
//
// Data that is too long for one packet goes ahead in parts.
//
// The socket closes when the rank dies. The lifeline is a pipe that closes when
// the launcher does, upon which the kernel kills the rank.
package join

import (
	"encoding/binary"
	"errors"
	"fmt"
	"net/netip"
	"strings"
)

// The variables that a launcher sets for each rank.
const (
	SocketVariable = "SHMPI_JOIN"
	RankVariable   = "SHMPI_RANK"
	SizeVariable   = "SHMPI_SIZE"
)

// A packet is little-endian, and its first six bytes mean the same in every version:
//
//	0       4         6      8       12
//	| magic | version | kind | value | text ...
const (
	magic      = "shmj"
	version    = 5
	headerSize = 12
	maxText    = 16 << 10
	maxPacket  = headerSize + maxText
	maxData    = 64 << 20 // of an answer or a record
)

type kind uint16

const (
	hello kind = iota + 1
	welcome
	refusal
	fail
	leave
	question
	part
	answer
	record
	open // see channel_linux.go
	release
)

const mustFinalize = "MPI_Finalize"

// A Wish is what a launcher wants recorded of a rank's calls.
type Wish int32

// The wishes.
const (
	Nothing Wish = iota
	Totals
	EveryCall
)

// A rank answers every question with what it waits for. This one asks for its goroutines as well.
const WithStacks = "stacks"

type packet struct {
	kind  kind
	value int32 // the rank in a hello, the exit code in a fail, the wish in a welcome, the id of a question
	text  string
}

// An Assignment is where a rank stands in its job. It is the text of a welcome.
type Assignment struct {
	Local  int        // its rank in the segment
	Size   int        // of the job, which is on several hosts if the segment has fewer ranks
	IP     netip.Addr // at which other hosts reach this one, if the launcher knows
	Mpirun bool       // the launcher goes by that name, or mpiexec
}

func (s Assignment) encode() string {
	return fmt.Sprintf("%d %d %t %v", s.Local, s.Size, s.Mpirun, s.IP)
}

func decodeAssignment(text string) (s Assignment, err error) {
	var ip string
	if _, err := fmt.Sscan(text, &s.Local, &s.Size, &s.Mpirun, &ip); err != nil || s.Local < 0 || s.Local >= s.Size {
		return Assignment{}, errMalformed
	}
	s.IP, _ = netip.ParseAddr(ip) // the zero address prints as no address
	return s, nil
}

var errMalformed = errors.New("malformed join packet")

// A versionError holds the version that the other side speaks.
type versionError uint16

func (v versionError) Error() string {
	return fmt.Sprintf("the program and its launcher speak different join protocols (version %d here, %d there): build both from one release of shmpi",
		version, uint16(v))
}

// encode shortens a text that would not fit.
func (p packet) encode() []byte {
	if len(p.text) > maxText {
		const ellipsis = "..."
		p.text = strings.ToValidUTF8(p.text[:maxText-len(ellipsis)], "") + ellipsis
	}
	b := append(make([]byte, 0, headerSize+len(p.text)), magic...)
	b = binary.LittleEndian.AppendUint16(b, version)
	b = binary.LittleEndian.AppendUint16(b, uint16(p.kind))
	b = binary.LittleEndian.AppendUint32(b, uint32(p.value))
	return append(b, p.text...)
}

// split returns the packets that carry data: parts, and then one of the given kind.
func split(k kind, value int32, data []byte) (packets []packet) {
	for ; len(data) > maxText; data = data[maxText:] {
		packets = append(packets, packet{kind: part, text: string(data[:maxText])})
	}
	return append(packets, packet{k, value, string(data)})
}

// An assembler undoes split.
type assembler struct {
	data    []byte
	tooLong bool
}

// add reports whether p ends some data. That is nil if there was more than maxData.
func (a *assembler) add(p packet) (data []byte, whole bool) {
	if a.tooLong = a.tooLong || len(a.data)+len(p.text) > maxData; a.tooLong {
		a.data = nil
	} else {
		a.data = append(a.data, p.text...)
	}
	if p.kind == part {
		return nil, false
	}
	data, *a = a.data, assembler{}
	return data, true
}

func decode(b []byte) (packet, error) {
	if len(b) < 6 || string(b[:4]) != magic {
		return packet{}, errMalformed
	}
	if v := binary.LittleEndian.Uint16(b[4:]); v != version {
		return packet{}, versionError(v)
	}
	if len(b) < headerSize || len(b) > maxPacket {
		return packet{}, errMalformed
	}
	k := kind(binary.LittleEndian.Uint16(b[6:]))
	if k < hello || k > release {
		return packet{}, errMalformed
	}
	return packet{k, int32(binary.LittleEndian.Uint32(b[8:])), string(b[headerSize:])}, nil
}
