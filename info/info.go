// Package info holds hints: pairs of strings that calls such as SplitType and Spawn take.
//
// Everything here works before Init and after Finalize, and from any number of goroutines at once.
package info

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"sync"
)

// The longest key and the longest value, in bytes.
const (
	MaxKey   = 255
	MaxValue = 1024
)

// The classes of error, for [errors.Is].
var (
	ErrKey   = errors.New("info: invalid key")   // a key that is empty or longer than MaxKey
	ErrValue = errors.New("info: invalid value") // a value longer than MaxValue
	ErrNoKey = errors.New("info: no such key")   // a Delete of a key that is not set
	ErrIndex = errors.New("info: invalid index") // an index outside 0 to NKeys-1
	ErrNil   = errors.New("info: nil Info")      // a change to a nil Info
)

// An Info keeps pairs in the order their keys were first set. Keys and values are
// stored byte for byte, so case and blanks matter.
//
// The zero value is ready to use, and a nil *Info reads as empty. Copy one with [Info.Dup].
type Info struct {
	mu     sync.RWMutex
	keys   []string // those of values, each once
	values map[string]string
}

// New returns an empty Info.
func New() *Info { return new(Info) }

// Set gives key a value, which may be empty. A key that is already set keeps its place.
func (i *Info) Set(key, value string) error {
	if err := i.checkChange(key); err != nil {
		return err
	}
	if len(value) > MaxValue {
		return fmt.Errorf("%w: that of %q has %d bytes, and the limit is %d", ErrValue, key, len(value), MaxValue)
	}
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.values == nil {
		i.values = make(map[string]string)
	}
	if _, set := i.values[key]; !set {
		i.keys = append(i.keys, key)
	}
	i.values[key] = value
	return nil
}

// Get returns the value of key, and reports whether it is set.
func (i *Info) Get(key string) (string, bool) {
	if i == nil {
		return "", false
	}
	i.mu.RLock()
	defer i.mu.RUnlock()
	value, set := i.values[key]
	return value, set
}

// Delete removes key, and moves each later key up by one.
func (i *Info) Delete(key string) error {
	if err := i.checkChange(key); err != nil {
		return err
	}
	i.mu.Lock()
	defer i.mu.Unlock()
	n := slices.Index(i.keys, key)
	if n < 0 {
		return fmt.Errorf("%w: %q", ErrNoKey, key)
	}
	i.keys = slices.Delete(i.keys, n, n+1)
	delete(i.values, key)
	return nil
}

func (i *Info) checkChange(key string) error {
	switch {
	case i == nil:
		return fmt.Errorf("%w: cannot change %.40q", ErrNil, key)
	case key == "":
		return fmt.Errorf("%w: it is empty", ErrKey)
	case len(key) > MaxKey:
		return fmt.Errorf("%w: %.40q... has %d bytes, and the limit is %d", ErrKey, key, len(key), MaxKey)
	}
	return nil
}

// NKeys is the number of keys that are set.
func (i *Info) NKeys() int {
	if i == nil {
		return 0
	}
	i.mu.RLock()
	defer i.mu.RUnlock()
	return len(i.keys)
}

// NthKey returns key number n, from 0 to NKeys-1.
func (i *Info) NthKey(n int) (string, error) {
	if i == nil {
		i = New()
	}
	i.mu.RLock()
	defer i.mu.RUnlock()
	if n < 0 || n >= len(i.keys) {
		return "", fmt.Errorf("%w: there is no key %d among %d", ErrIndex, n, len(i.keys))
	}
	return i.keys[n], nil
}

// All yields the pairs in order, as they were when the loop began. The loop's body may change i.
func (i *Info) All() iter.Seq2[string, string] {
	return func(yield func(key, value string) bool) {
		snapshot := i.Dup()
		for _, key := range snapshot.keys {
			if !yield(key, snapshot.values[key]) {
				return
			}
		}
	}
}

// Dup returns an independent copy, in the same order. The copy of nil is empty, and not nil.
func (i *Info) Dup() *Info {
	if i == nil {
		return New()
	}
	i.mu.RLock()
	defer i.mu.RUnlock()
	return &Info{keys: slices.Clone(i.keys), values: maps.Clone(i.values)}
}
