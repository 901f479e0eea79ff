//go:build slow

package main

import "testing"

// These run rake, so `go tool mage footprint` runs them instead of the plain tests.
func TestSlowScripts(t *testing.T) { runScripts(t, "testdata/slow") }
