package mapping

import (
	"strings"
	"testing"

	"github.com/shmpi/shmpi/affinity"
)

func TestLevelWords(t *testing.T) {
	for l := affinity.Share; l <= affinity.None; l++ {
		word := " " + strings.ToUpper(l.String())
		if got, err := ParseBind(word); err != nil || got != l {
			t.Errorf("ParseBind(%q) = %v, %v", word, got, err)
		}
		got, err := ParseMap(word)
		if valid := l >= affinity.Core && l <= affinity.Package; valid != (err == nil) || valid && got != l {
			t.Errorf("ParseMap(%q) = %v, %v", word, got, err)
		}
	}
	if got, err := ParseMap("Socket"); err != nil || got != affinity.Package {
		t.Errorf("ParseMap(Socket) = %v, %v", got, err)
	}
	if _, err := ParseMap("board"); err == nil || !strings.Contains(err.Error(), "core, l3, numa, package") {
		t.Errorf("the error does not list the choices: %v", err)
	}
}
