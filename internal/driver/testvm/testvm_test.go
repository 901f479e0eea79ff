package testvm

import "testing"

func TestLoadModelsTheGemOnTopOfTheCore(t *testing.T) {
	Each(t, func(t *testing.T, tree Tree) {
		p, library := tree.Load(t, "class A\n  def b; end\nend\n")
		methods := p.Defined(library)
		if len(methods) != 1 || methods[0].File != "test.rb" || methods[0].Line != 2 {
			t.Errorf("defined methods: %+v", methods)
		}
		if p.Class("Comparable") == nil {
			t.Error("the core is missing from the model")
		}
	})
}
