package value

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"reflect"
	"sync"
)

// A gob stream of one value is the definitions of its types, and then the value. Writing the definitions, and compiling
// a decoder from them, costs a hundred times what a small value does. So both are done once for each coder, and coders
// are kept. An encoder puts the bytes of its first definitions in front of each later value. A receiver uses those
// bytes only as the key to a decoder that has read them before.

const (
	// A coder keeps its largest buffer, so one that has had a longer message is dropped.
	longestKept = 64 << 10
	// mostKeys bounds the decoders' table. Each program numbers its types in its own way, so keys keep coming in a server.
	mostKeys = 1024
)

// An encoder has defined just the types in its definitions.
type encoder struct {
	gob         *gob.Encoder
	out         []byte
	definitions []byte
}

func (e *encoder) Write(p []byte) (int, error) {
	e.out = append(e.out, p...)
	return len(p), nil
}

// encodeGob encodes what p points to.
func (c *codec) encodeGob(p reflect.Value) ([]byte, error) {
	var found survey
	if c.nests {
		if err := found.walk(p.Elem(), 0); err != nil {
			return nil, err
		}
	}
	for inner := p.Elem(); inner.Kind() == reflect.Pointer; inner = inner.Elem() {
		if inner.IsNil() { // on which gob would panic
			return nil, fmt.Errorf("it is a nil %v", inner.Type())
		}
	}
	e, used := c.encoders.Get().(*encoder)
	if !used {
		e = new(encoder)
		e.gob = gob.NewEncoder(e)
	}
	const smallValue = 64 // bytes
	e.out = append(make([]byte, 0, len(e.definitions)+smallValue), e.definitions...)
	if err := e.gob.EncodeValue(p); err != nil {
		return nil, err
	}
	stream := e.out
	if !used {
		e.definitions = bytes.Clone(stream[:definitionsLength(stream)])
	}
	if e.out = nil; !found.definesTypes && len(stream) <= longestKept {
		c.encoders.Put(e)
	}
	return stream, nil
}

// definitionsLength is that of the messages at the start of a stream that define types.
// A message is its length, and then a type's number, which is negative in a definition.
func definitionsLength(stream []byte) int {
	rest := stream
	for {
		length, message := cutUint(rest)
		if length > uint64(len(message)) {
			break
		}
		if id, _ := cutUint(message[:length]); id&1 == 0 { // the lowest bit is the sign
			break
		}
		rest = message[length:]
	}
	return len(stream) - len(rest)
}

// cutUint reads one of gob's unsigned numbers: a byte below 128, or else the negated count of the
// big-endian bytes that follow. It returns 0 and nil if there is none.
func cutUint(data []byte) (n uint64, rest []byte) {
	if len(data) == 0 {
		return 0, nil
	}
	if data[0] < 0x80 {
		return uint64(data[0]), data[1:]
	}
	count := int(-data[0])
	if count > 8 || count >= len(data) {
		return 0, nil
	}
	for _, b := range data[1:][:count] {
		n = n<<8 | uint64(b)
	}
	return n, data[1+count:]
}

// A decoder has read the definitions under which it is kept.
type decoder struct {
	gob *gob.Decoder
	in  bytes.Reader
}

var decoders = struct {
	sync.Mutex
	byDefinitions map[string]*sync.Pool
}{byDefinitions: map[string]*sync.Pool{}}

func decodersFor(definitions []byte) *sync.Pool {
	decoders.Lock()
	defer decoders.Unlock()
	pool := decoders.byDefinitions[string(definitions)]
	if pool == nil {
		if len(decoders.byDefinitions) == mostKeys {
			clear(decoders.byDefinitions)
		}
		pool = new(sync.Pool)
		decoders.byDefinitions[string(definitions)] = pool
	}
	return pool
}

func decodeGob[T any](stream []byte) (T, error) {
	n := definitionsLength(stream)
	pool, v := decodersFor(stream[:n]), new(T)
	d, used := pool.Get().(*decoder)
	// A decoder refuses a second definition of a type that it has met in an interface. A new one then has the last word.
	if !used || d.decode(stream[n:], reflect.ValueOf(v)) != nil {
		d, *v = new(decoder), *new(T)
		d.gob = gob.NewDecoder(&d.in)
		if err := d.decode(stream, reflect.ValueOf(v)); err != nil {
			return *v, err
		}
	}
	if d.in.Len() == 0 && len(stream) <= longestKept && isOneMessage(stream[n:]) {
		d.in.Reset(nil)
		pool.Put(d)
	}
	return *v, nil
}

func (d *decoder) decode(data []byte, into reflect.Value) error {
	d.in.Reset(data)
	return d.gob.DecodeValue(into)
}

// isOneMessage is false for most values that define types on their way, whose decoder would be of no further use.
func isOneMessage(data []byte) bool {
	length, message := cutUint(data)
	return length == uint64(len(message))
}
