package launch

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/shmpi/shmpi/internal/testing/check"
)

func TestOnlyANewJavaIsAllowedNativeAccess(t *testing.T) {
	for release, allowed := range map[string]bool{
		"JAVA_VERSION=\"22\"\n": true, "IMPLEMENTOR=\"N/A\"\r\nJAVA_VERSION=\"25.0.2\"\r\n": true,
		"JAVA_VERSION=\"17.0.15\"\n": false, "JAVA_VERSION=\"1.8.0_402\"\n": false, "": false,
	} {
		home, links := t.TempDir(), t.TempDir()
		check.OK(t, os.Mkdir(filepath.Join(home, "bin"), 0o777))
		check.OK(t, os.WriteFile(filepath.Join(home, "bin/java"), nil, 0o777))
		check.OK(t, os.WriteFile(filepath.Join(home, "release"), []byte(release), 0o666))
		check.OK(t, os.Symlink(filepath.Join(home, "bin/java"), filepath.Join(links, "java")))
		p, want := Program{Path: "java", Dir: links, Args: []string{"java", "Main"}}, []string{"java", "Main"}
		if allowed {
			want = []string{"java", nativeAccess, "Main"}
		}
		if got := p.arguments(); !slices.Equal(got, want) {
			t.Errorf("with %q: got %q, want %q", release, got, want)
		}
	}
}
