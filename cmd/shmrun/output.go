package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/shmpi/shmpi/internal/launch"
)

var outputOptions = []option{
	{[]string{"timestamp-output"}, nil, "", standsFor(setOutput, "timestamp")},
	{[]string{"merge-stderr-to-stdout"}, nil, "", standsFor(setOutput, "merge")},
	{[]string{"output"}, []string{"LIST"}, "", setOutput},
	{[]string{"prepend-pattern"}, []string{"PATTERN"}, "", func(s *settings, v []string) error { s.output.Prefix = launch.Pattern(v[0]); return nil }},
	{[]string{"outfile-pattern", "outfile"}, []string{"PATTERN"}, "", redirect("stdout")},
	{[]string{"errfile-pattern", "errfile"}, []string{"PATTERN"}, "", redirect("stderr")},
	{[]string{"stdin"}, []string{"RANK"}, "", setStdin},
}

var errEmptyName = errors.New("the name is empty")

func redirect(stream string) func(*settings, []string) error {
	return func(s *settings, values []string) error {
		if values[0] == "" {
			return errEmptyName
		}
		if s.output.Redirect == nil {
			s.output.Redirect = map[string]launch.Pattern{}
		}
		s.output.Redirect[stream] = launch.Pattern(values[0])
		return nil
	}
}

// cutQualifiers takes Open MPI's ":word" endings off a name, which may have other colons.
func cutQualifiers(value string) (name string, qualifiers map[string]bool) {
	name, qualifiers = value, map[string]bool{}
	for {
		i := strings.LastIndexByte(name, ':')
		words := strings.Split(strings.ToLower(name[i+1:]), ",")
		for _, word := range words {
			if i < 0 || word != "nocopy" && word != "copy" && word != "nojobid" && word != "raw" {
				return name, qualifiers
			}
		}
		for _, word := range words {
			qualifiers[word] = true
		}
		name = name[:i]
	}
}

// setOutputDir names files where scripts written for Open MPI 4 look: 1 numbers the job.
func setOutputDir(s *settings, values []string) error {
	dir, qualifiers := cutQualifiers(values[0])
	folder := launch.Literal(dir) + "/1/rank.%R/"
	if qualifiers["nojobid"] {
		folder = launch.Literal(dir) + "/rank.%R/"
	}
	return s.copyOutput(dir, folder+"stdout", folder+"stderr", qualifiers)
}

func (s *settings) copyOutput(name string, stdout, stderr launch.Pattern, qualifiers map[string]bool) error {
	if name == "" {
		return errEmptyName
	}
	s.output.Copy, s.output.OnlyCopy = map[string]launch.Pattern{"stdout": stdout, "stderr": stderr}, qualifiers["nocopy"]
	return nil
}

// setOutput reads Open MPI 5's list, such as "tag,dir=logs:nocopy".
func setOutput(s *settings, values []string) (err error) {
	for item := range strings.SplitSeq(values[0], ",") {
		directive, qualifiers := cutQualifiers(item)
		switch key, name, _ := strings.Cut(directive, "="); fold(key) {
		case "tag", "tag-detailed", "tag-fullname", "rank":
			s.tagOutput = true
		case "timestamp":
			s.timestamps = true
		case "merge", "merge-stderr-to-stdout":
			s.output.Merge = true
		case "dir", "directory":
			err = setOutputDir(s, []string{strings.TrimPrefix(item, key+"=")})
		case "file", "filename":
			err = s.copyOutput(name, launch.Literal(name)+".1.%R.out", launch.Literal(name)+".1.%R.err", qualifiers)
		default:
			err = fmt.Errorf("%.40q is not supported: choose from tag, timestamp, merge-stderr-to-stdout, dir=DIR and file=NAME", item)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// noRank is a stdinRank that gives the input to nobody.
const noRank = -1

func setStdin(s *settings, values []string) error {
	rank, err := strconv.ParseUint(fold(values[0]), 10, 31)
	if s.stdinRank = int(rank); fold(values[0]) == "none" {
		s.stdinRank = noRank
	} else if err != nil {
		return fmt.Errorf("want one rank or none, not %.40q; for all, let each rank open a file", values[0])
	}
	return nil
}

// jobOutput adds the prefixes that flags ask for.
func (s *settings) jobOutput() launch.Output {
	o := s.output
	if s.tagOutput && o.Prefix == "" {
		o.Prefix = "[%j] "
	}
	if s.timestamps {
		o.Prefix = "[%T] " + o.Prefix
	}
	return o
}
