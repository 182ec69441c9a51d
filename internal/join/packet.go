// Package join is how a rank enters the job that a launcher started it for.
//
// The launcher listens on an abstract SOCK_SEQPACKET socket that the environment
// names. Each side checks the other's user id, and then:
//
//	rank                      launcher
//	hello(rank)       ->
//	                  <-      welcome, with the segment and a lifeline; or refusal(reason)
//	fail(code, why)   ->      optional
//	leave             ->      optional
//
// The socket closes when the rank dies. The lifeline is a pipe that closes when
// the launcher does, upon which the kernel kills the rank.
package join

import (
	"encoding/binary"
	"errors"
	"fmt"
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
	version    = 1
	headerSize = 12
	maxText    = 16 << 10
	maxPacket  = headerSize + maxText
)

type kind uint16

const (
	hello kind = iota + 1
	welcome
	refusal
	fail
	leave
)

type packet struct {
	kind  kind
	value int32 // the rank in a hello, the exit code in a fail
	text  string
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
	if k < hello || k > leave {
		return packet{}, errMalformed
	}
	return packet{k, int32(binary.LittleEndian.Uint32(b[8:])), string(b[headerSize:])}, nil
}
