package target

import (
	"os"
	"path/filepath"
	"testing"
)

func TestACompilerIsKnownBehindItsWrapper(t *testing.T) {
	compiler := filepath.Join(t.TempDir(), "cc")
	keyAfterInstalling := func(content string) string {
		if err := os.WriteFile(compiler, []byte(content), 0o777); err != nil {
			t.Fatal(err)
		}
		key, err := keyOfCompiler([]string{"env", compiler, "-O2"})
		if err != nil {
			t.Fatal(err)
		}
		return string(key)
	}
	if keyAfterInstalling("old") == keyAfterInstalling("a newer one") {
		t.Error("an upgrade of the compiler keeps the key")
	}
}
