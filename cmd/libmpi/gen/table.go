package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A table is abi.txt, with every twin of a function written out.
type table struct {
	constants []constant
	callbacks []callback
	functions []function // in the order of their numbers
}

type constant struct {
	name, kind string // the kind is empty for an int
	value      int64
}

type callback struct{ name, result, parameters string }

type function struct {
	name, section string
	parameters    []parameter
	flags         []string
	native        string // the kind of its result
	front         string // the function of the front's that sees it before Go does
	large         bool
	body          string // the Go function
	bound         string // its first arguments
}

func (f function) is(flag string) bool { return slices.Contains(f.flags, flag) }

var flags = []string{"large", "collective", "anytime", "sends-first", "waits", "pending", "on-files", "variadic", "extra", "c-only", "f08", "tool"}

func parse(text string) (*table, error) {
	t, section := new(table), function{}
	for line := range strings.Lines(strings.ReplaceAll(text, "\n ", " ")) {
		line = strings.Join(strings.Fields(line), " ")
		head, rest, found := strings.Cut(line, ":")
		words := strings.Fields(head)
		var err error
		switch {
		case line == "" || line[0] == '#':
		case line[0] == '[':
			title, flags, _ := strings.Cut(line[1:], "]")
			section = function{section: title, flags: strings.Fields(flags)}
		case !found || len(words) == 0:
			err = fmt.Errorf("no name and colon")
		case words[0] == "constants":
			err = t.addConstants(strings.Join(words[1:], " "), strings.Fields(rest))
		case words[0] == "callback" && len(words) > 2:
			for _, name := range words[2:] {
				t.callbacks = append(t.callbacks, callback{name, words[1], strings.TrimSpace(rest)})
			}
		default:
			err = t.addFunction(section, words, rest)
		}
		if err != nil {
			return nil, fmt.Errorf("%q: %w", line, err)
		}
	}
	return t, nil
}

func (t *table) addConstants(kind string, words []string) (err error) {
	var value int64
	for _, word := range words {
		name, number, given := strings.Cut(word, "=")
		if value++; given {
			if value, err = strconv.ParseInt(number, 0, 32); err != nil {
				return err
			}
		}
		t.constants = append(t.constants, constant{name, kind, value})
	}
	return nil
}

func (t *table) addFunction(f function, words []string, rest string) error {
	f.name, f.flags = words[0], slices.Concat(f.flags, words[1:])
	f.large = strings.HasSuffix(f.name, "_c")
	for _, flag := range f.flags {
		if kind, ok := strings.CutPrefix(flag, "native="); ok {
			f.native = kind
		} else if name, ok := strings.CutPrefix(flag, "front="); ok {
			f.front = name
		} else if flag == "front" || flag == "front-only" {
			f.front = strings.ToLower(f.name)
		} else if !slices.Contains(flags, flag) {
			return fmt.Errorf("no such flag as %s", flag)
		}
	}
	list, body, _ := strings.Cut(rest, "=")
	f.body, f.bound, _ = strings.Cut(strings.TrimSuffix(strings.TrimSpace(body), ")"), "(")
	if f.body == "" {
		f.body = camel(f.name)
	}
	for text := range strings.FieldsFuncSeq(strings.TrimSpace(list), func(r rune) bool { return r == ',' }) {
		p, err := parseParameter(text)
		if err != nil {
			return err
		}
		f.parameters = append(f.parameters, p)
	}
	for _, form := range f.forms() {
		t.functions = append(t.functions, form)
		if form.is("large") {
			form.name, form.large = form.name+"_c", true
			t.functions = append(t.functions, form)
		}
	}
	return nil
}

// forms returns f, and the twins of a collective.
func (f function) forms() []function {
	if !f.is("collective") {
		return []function{f}
	}
	request := parameter{name: "request", kind: kindNamed("Request"), access: result}
	nonblocking, persistent := f, f
	nonblocking.name = "I" + strings.ToLower(f.name)
	nonblocking.parameters = slices.Concat(f.parameters, []parameter{request})
	persistent.name, persistent.section = f.name+"_init", "Persistent collectives"
	persistent.parameters = slices.Concat(f.parameters, []parameter{{name: "info", kind: kindNamed("hints")}, request})
	f.flags = slices.Concat(f.flags, []string{"waits"})
	return []function{f, nonblocking, persistent}
}

// camel turns Comm_rank into CommRank.
func camel(name string) string {
	var b strings.Builder
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '_' }) {
		b.WriteString(strings.ToUpper(word[:1]) + word[1:])
	}
	return b.String()
}
