package guards

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestReadEnums(t *testing.T) {
	got := map[string]int{}
	readEnums(`
enum { A, B, /* enum { X }, */ C = 0x10, D };
enum {
  E = -1, /* one, two */
  F = 1 << 3,
  G = sizeof(int),
  H
};
void f(void) {
  enum { LOCAL };
}`, got)
	want := map[string]int{"A": 0, "B": 1, "C": 16, "D": 17, "E": -1, "F": 8}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestUnknownEnumeratorPanics(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("a name that the runtime lacks has a value")
		}
	}()
	Enum("AOT_NO_SUCH_NAME")
}
