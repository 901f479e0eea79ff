package program_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/mrbaot/mrbaot/internal/driver/testvm"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
)

var (
	kindNames       = []string{"bytecode", "reader", "writer", "c", "opaque", "undefined"}
	visibilityNames = []string{"", " private", " protected"}
)

// lookup describes what "A#b" or "A.b" finds.
func lookup(p *program.Program, call string) string {
	at := strings.IndexAny(call, "#.")
	c := p.Class(call[:at])
	if c == nil {
		return "no class"
	}
	if call[at] == '.' {
		c = c.Singleton()
	}
	m := c.Lookup(call[at+1:])
	if m == nil {
		return "missing"
	}
	return m.FullName() + " " + kindNames[m.Kind] + visibilityNames[m.Visibility]
}

func checkLookups(t *testing.T, p *program.Program, want map[string]string) {
	t.Helper()
	for call, description := range want {
		if got := lookup(p, call); got != description {
			t.Errorf("%s finds %q, want %q", call, got, description)
		}
	}
}

func fullNames(methods []*program.Method) string {
	var names []string
	for _, m := range methods {
		names = append(names, m.FullName())
	}
	return strings.Join(names, " ")
}

// definitions has no visibility, so that every VM's reflection can confirm it.
const definitions = `
module Inner; def inner; end; end
module Outer; include Inner; def shared; end; end
module Front; def shared; end; end
module Late; def late; end; end
module Hooked
  module ClassMethods; def field(*names) names.each { |n| attr_reader n } end; end
  def self.included(base) base.extend(ClassMethods) end
end
class Base
  include Inner
  def shared; end
  def gone; end
  def self.make; end
  class << self
    attr_accessor :count
    alias build make
  end
end
class Base::Child < Base
  include Outer, Hooked
  prepend Front
  extend Late
  field :width, :height
  def shared; end
  def dropped; end
  alias_method :copy, :gone
  undef gone
  remove_method :dropped
  %w[up down].each { |way| define_method("#{way}?") {} }
end
module Outer; include Late; end
module Tools
  def both; end
  module_function :both
  class ::Top; end
end
Base.class_eval { def evaluated; end }
Base.send(:attr_writer, :sent)
Made = Class.new(Base) { def made; end }
module Drawing; def draw; end; end
module Fonts
  def self.apply(target) = target.include(Drawing)
end
class Screen
  Fonts.apply(self)
end
`

func TestDefinitions(t *testing.T) {
	testvm.Each(t, func(t *testing.T, tree testvm.Tree) {
		p, _ := tree.Load(t, definitions+"Point = Struct.new(:x)\nclass Pair < Struct.new(:left); def sum; end; end")
		checkLookups(t, p, map[string]string{
			"Base::Child#shared":  "Front#shared bytecode",
			"Base::Child#inner":   "Inner#inner bytecode",
			"Base::Child#late":    "Late#late bytecode",
			"Base::Child#gone":    "missing",
			"Base::Child#dropped": "missing",
			"Base::Child#copy":    "Base::Child#copy bytecode",
			"Base::Child#height":  "Base::Child#height reader",
			"Base::Child#down?":   "Base::Child#down? opaque",
			"Base::Child.build":   "Base.build bytecode",
			"Base::Child.count=":  "Base.count= writer",
			"Base::Child.late":    "Late#late bytecode",
			"Base::Child.new":     "Class#new opaque",
			"Top#x":               "missing",
			"Made#evaluated":      "Base#evaluated bytecode",
			"Made#sent=":          "Base#sent= writer",
			"Screen#draw":         "Drawing#draw bytecode",
			"Made#made":           "Made#made bytecode",
			"Pair#sum":            "Pair#sum bytecode",
		})
		if p.Class("Struct") != nil { // not every build has it
			checkLookups(t, p, map[string]string{"Point#x=": "Point#x= opaque", "Pair#left": "#<Class>#left opaque"})
		}
		// mruby 3.4.0 makes the copy private.
		if got := strings.TrimSuffix(lookup(p, "Tools.both"), " private"); got != "Tools.both bytecode" {
			t.Errorf("the module function is %q", got)
		}
		child := p.Class("Base::Child")
		if got := child.LookupAfter(child, "shared").FullName(); got != "Outer#shared" {
			t.Errorf("super finds %s", got)
		}
		if m := child.Lookup("copy"); m.Original != "gone" || m.Body != p.Class("Base").Lookup("gone").Body {
			t.Errorf("the alias is %+v", m)
		}
		if got := fmt.Sprint(p.Descendants(p.Class("Late"))); got != "[Outer Base::Child #<Class:Base::Child>]" {
			t.Errorf("the descendants are %s", got)
		}
		if got := fullNames(p.Definers("shared")); got != "Outer#shared Front#shared Base#shared Base::Child#shared" {
			t.Errorf("the definers are %s", got)
		}
	})
}

func TestAnObjectWithMethodsOfItsOwnHasALoneClass(t *testing.T) {
	p, _ := testvm.Default.Load(t, `
class Lamp; def use; end; end
module Dimming; def dim; end; end
PLAIN = Lamp.new
module Room; DESK = Lamp.new; end
Room::DESK.extend(Dimming)
class << Room::DESK; attr_reader :level; end
GONE = Lamp.new
def GONE.fade; end
GONE = nil
def self.step; end`)
	checkLookups(t, p, map[string]string{
		"Room::DESK#level": "Room::DESK.level reader",
		"Room::DESK#dim":   "Dimming#dim bytecode",
		"Room::DESK#use":   "Lamp#use bytecode",
		"main#step":        "main.step bytecode",
		"PLAIN#use":        "no class",
		"GONE#fade":        "no class",
	})
}

func TestVisibility(t *testing.T) {
	testvm.Each(t, func(t *testing.T, tree testvm.Tree) {
		p, _ := tree.Load(t, `
class A
  def initialize; end
  private def a; end
  def b; end
  def c; end
  protected(*[:b])
  private
  def d; end
  def self.e; end
  def self.f; end
  private_class_method :f
  public
  def g; end
  private
end
class A; def h; end; end`)
		checkLookups(t, p, map[string]string{
			"A#initialize": "A#initialize bytecode private", "A#a": "A#a bytecode private", "A#b": "A#b bytecode protected",
			"A#c": "A#c bytecode", "A#d": "A#d bytecode private", "A.e": "A.e bytecode", "A.f": "A.f bytecode private",
			"A#g": "A#g bytecode", "A#h": "A#h bytecode",
		})
	})
}

func TestBranches(t *testing.T) {
	testvm.Each(t, func(t *testing.T, tree testvm.Tree) {
		p, gem := tree.Load(t, `
class A
  if RUBY_ENGINE == "mruby" then def yes1; end else def no1; end end
  case RUBY_ENGINE when "ruby", "mruby/c" then def no2; end else def yes2; end end
  def no3; end unless Object.const_defined?(:String)
  def yes3; end if !Object.const_defined?("Nowhere") && method_defined?(:yes1)
  def no4; end if "".respond_to?(:nowhere) || respond_to?(:nowhere)
  if $unknown then def maybe1; end else def maybe2; end end
  def maybe3; end unless method_defined?(:maybe1)
  begin; String; rescue NameError; def no5; end; end
  begin; Nowhere; rescue NameError; def yes4; end; end
  i = 0
  i += 1 while i < 3
  def maybe4; end if i == 3
  done = false
  1.times { done = true }
  def maybe5; end if done
  while true; break if $unknown; end
  def yes5; end
end
class Nowhere::B; def kept; end; end`)
		const want = "A#yes1 A#yes2 A#yes3 A#maybe1 A#maybe2 A#maybe3 A#yes4 A#maybe4 A#maybe5 A#yes5 Nowhere::B#kept"
		if got := fullNames(p.Defined(gem)); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	})
}

func TestConstantValues(t *testing.T) {
	testvm.Each(t, func(t *testing.T, tree testvm.Tree) {
		integer := func(n int64) program.Constant { return program.Constant{Kind: program.IntValue, Int: n} }
		for expression, want := range map[string]program.Constant{
			"1 << 8":               integer(256),
			"BASE + 1":             integer(8),
			"-BASE / 2":            integer(-4),
			"~BASE & 0xff":         integer(248),
			"2 ** 40 - ::BASE % 4": integer(1<<40 - 3),
			"BASE > 5 ? 1 : 2":     integer(1),
			"'A'.ord":              integer(65),
			"BASE * 0.5":           {Kind: program.FloatValue, Float: 3.5},
			"'x'.freeze":           {Kind: program.StringValue, Text: "x"},
			":name":                {Kind: program.SymbolValue, Text: "name"},
			"nil":                  {Kind: program.NilValue},
			"BASE != 7":            {Kind: program.FalseValue},
			"BASE << 62":           {},
			"BASE / 0":             {},
			"[1].freeze":           {},
			"$unknown ? 1 : 2":     {},
			"1; X = 2 if $unknown": {},
			"BASE.class":           {},
		} {
			p, _ := tree.Load(t, "BASE = 7\nX = "+expression)
			want.Owner, want.Name = p.Class("Object"), "X"
			if got := p.Constant(nil, "X"); *got != want {
				t.Errorf("%s is %+v", expression, *got)
			}
		}
	})
}

func TestConstantLookup(t *testing.T) {
	testvm.Each(t, func(t *testing.T, tree testvm.Tree) {
		p, _ := tree.Load(t, `
A = B = C = 0
class Parent; A = B = 1; end
module Space
  A = 2
  class Child < Parent; class << self; def f; end; end; end
end
Space::Other = Parent`)
		child := p.Class("Space::Child")
		scope := child.Singleton().Lookup("f").Scope
		for name, want := range map[string]int64{"A": 2, "B": 1, "C": 0} {
			if got := p.Constant(scope, name).Int; got != want {
				t.Errorf("%s is %d, want %d", name, got, want)
			}
		}
		if child.Constant("A").Int != 1 || child.Constant("C") != nil || p.Constant(scope, "Other").Class.Name != "Parent" {
			t.Error("a path finds the wrong constant")
		}
	})
}

func TestDefinedAndMethodOf(t *testing.T) {
	testvm.Each(t, func(t *testing.T, tree testvm.Tree) {
		p, gem := tree.Load(t, "module M\ndef a; end\ndef a; x { x {} }; def nested; end; end\nalias b a\nmodule_function :a\nend")
		defined := p.Defined(gem)
		if got := fullNames(defined); got != "M#a M#a M.a" {
			t.Fatalf("got %s", got)
		}
		if defined[0].Current() || !defined[1].Current() || defined[1].Line != 3 {
			t.Errorf("wrong entries: %+v, %+v", defined[0], defined[1])
		}
		body := defined[1].Body
		for r, want := range map[*rite.Irep]*program.Method{
			body: defined[1], body.Children[0].Children[0]: defined[1], body.Children[1]: nil, gem.Code: p.Scopes(gem)[0],
		} {
			if got := p.MethodOf(r); got != want {
				t.Errorf("got %+v for\n%s", got, rite.Disassemble(r))
			}
		}
	})
}

func TestRunawayCodeEnds(t *testing.T) {
	testvm.Each(t, func(t *testing.T, tree testvm.Tree) {
		p, _ := tree.Load(t, `
module A; end
module B; include A; end
module A; include B; end
class C
  def self.again(s) again(s + s); again(s + s) end
  again "x"
  def last; end
end`)
		checkLookups(t, p, map[string]string{"C#last": "C#last bytecode", "A#x": "missing"})
	})
}

func TestSingletonsAreShared(t *testing.T) {
	testvm.Each(t, func(t *testing.T, tree testvm.Tree) {
		p, _ := tree.Load(t, "class A; end")
		var group sync.WaitGroup
		var found [4]*program.Class
		for i := range found {
			group.Go(func() { found[i] = p.Class("A").Singleton().Singleton() })
		}
		group.Wait()
		if found[0] != found[3] || !found[0].IsA(p.Class("Class").Singleton()) {
			t.Errorf("got %v", found)
		}
	})
}

func TestDamagedBytecodeLoads(t *testing.T) {
	testvm.Each(t, func(t *testing.T, tree testvm.Tree) {
		file, ops := tree.Bytecode(t, definitions), tree.Ops(t)
		for i, original := range file {
			for _, damage := range []byte{0, original + 1, original - 1} {
				file[i] = damage
				if code, err := rite.Read(file, ops); err == nil {
					load(t, program.Facts{}, &program.Library{Code: code})
				}
			}
			file[i] = original
		}
	})
}
