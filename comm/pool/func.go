package pool

import (
	"errors"
	"fmt"
	"sync"

	"github.com/shmpi/shmpi/internal/elem/value"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/worker"
)

// A Func is a function that workers know by its name.
type Func[In, Out any] struct {
	name string
	err  error // why no pool can run it
}

var registry = struct {
	sync.Mutex
	byName   map[string][]worker.Handler // more than one is a mistake
	pastMain bool
}{byName: map[string][]worker.Handler{}}

// Register is called while the package initialises, so that workers know f too. Each function needs a name of its own.
// A mistake here is an error of [New].
func Register[In, Out any](name string, f func(In) (Out, error)) *Func[In, Out] {
	registry.Lock()
	defer registry.Unlock()
	switch {
	case f == nil:
		return &Func[In, Out]{err: fault.New(fault.Arg, "the function that was registered as %q is nil", name)}
	case registry.pastMain:
		return &Func[In, Out]{err: fault.New(fault.Arg, "%q was registered after Main, so no worker knows it: call Register in the declaration of a package's variable", name)}
	}
	registry.byName[name] = append(registry.byName[name], func(task []byte) []byte { return answer(f, task) })
	return &Func[In, Out]{name: name}
}

// Main comes first in main or TestMain. In a worker it serves, and never returns.
func Main() {
	registry.Lock()
	registry.pastMain = true
	registry.Unlock()
	worker.Serve(func(name string) worker.Handler {
		if handlers := registry.byName[name]; len(handlers) == 1 {
			return handlers[0]
		}
		return nil
	})
}

func (f *Func[In, Out]) check() error {
	registry.Lock()
	defer registry.Unlock()
	switch {
	case !registry.pastMain: // each worker would run the program, and start workers of its own
		return fault.New(fault.Arg, "pool.Main has not been called: it must come first in main or TestMain")
	case f != nil && f.err != nil:
		return f.err
	case f == nil || len(registry.byName[f.name]) == 0:
		return fault.New(fault.Arg, "the function is nil, or was not made by Register")
	case len(registry.byName[f.name]) > 1:
		return fault.New(fault.Arg, "%d functions are registered as %q", len(registry.byName[f.name]), f.name)
	default:
		return nil
	}
}

// An answer's last byte says what comes before it.
const (
	aResult     = iota // encoded
	aTaskError         // the text of f's own
	aValueError        // the text of a failure to decode or to encode
)

// answer runs in a worker.
func answer[In, Out any](f func(In) (Out, error), task []byte) []byte {
	in, err := value.Adopt[In](task)
	if err != nil {
		return append([]byte(err.Error()), aValueError)
	}
	out, err := f(in)
	if err != nil {
		return append(fmt.Append(nil, err), aTaskError)
	}
	data, err := value.Encode(out)
	if err != nil {
		return append([]byte(err.Error()), aValueError)
	}
	return append(data, aResult)
}

// decodeAnswer takes over the bytes.
func decodeAnswer[Out any](answer []byte) (out Out, taskErr, err error) {
	switch last := len(answer) - 1; {
	case last < 0 || answer[last] > aValueError:
		return out, nil, fault.New(fault.Type, "the worker's answer is garbled")
	case answer[last] == aTaskError:
		return out, errors.New(string(answer[:last])), nil
	case answer[last] == aValueError:
		return out, nil, fault.New(fault.Type, "in the worker: %s", answer[:last])
	default:
		out, err = value.Adopt[Out](answer[:last])
		return out, nil, err
	}
}
