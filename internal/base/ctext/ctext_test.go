package ctext

import "testing"

func TestQuoteLeavesNothingToTheCompiler(t *testing.T) {
	got := Quote("a\"\\??/\né1\x002")
	if want := `"a\"\\\?\?/\n\303\2511\0002"`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
