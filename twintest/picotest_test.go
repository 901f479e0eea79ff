package twintest

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mrbaot/mrbaot/internal/driver/testvm"
)

// standInPicotest has what the harness uses of PicoRuby's framework, so that it can be tested on any tree.
const standInPicotest = `
module Kernel
  def require(name) ($required ||= []) << name; raise LoadError, name end
end
class LoadError < StandardError; end

module Picotest
  class Skip < StandardError; end

  class Test
    attr_reader :result
    def initialize; @result = { "failures" => [] } end
    def list_tests; methods.select { |name| name.to_s.start_with?("test_") } end
    def setup; end
    def teardown; end
    def clear_doubles; end
    def skip(reason) raise Skip, reason end
    def assert_equal(want, got)
      @result["failures"] << { error_message: "Expected #{want} but got #{got}" } unless want == got
    end
  end
end
`

func TestPicotestSuitesAreComparedTestByTest(t *testing.T) {
	t.Parallel()
	dir := testvm.WriteFiles(t, map[string]string{
		"mrbgem.rake": `MRuby::Gem::Specification.new("scaler") do |spec|
  spec.license = spec.author = "test"
  build.gem "#{dir}/picotest"
  spec.add_dependency "picoruby-picotest"
end`,
		"picotest/mrbgem.rake":   `MRuby::Gem::Specification.new("picoruby-picotest") { |spec| spec.license = spec.author = "test" }`,
		"picotest/mrblib/all.rb": standInPicotest,
		"mrblib/scaler.rb":       scaler,
		"test/fixture.rb":        "raise 'not a test file'",
		"test/scaler_test.rb": `require "absent"
class ScalerTest < Picotest::Test
  def setup; @scaler = Scaler.new end
  def test_wrong; assert_equal 5, @scaler.double(2) end
  def test_scale; assert_equal 2469134, @scaler.scale(2) end
  def test_required; assert_equal %w[picotest scaler absent], $required end
  def test_later; skip "later" end
  def test_raises; @scaler.double(nil) end
end`,
	})
	options := planting("1234568")
	options.NoBisect = true
	result := runOne(t, dir, options)
	var got []string
	for _, suite := range result.Suites {
		for _, test := range suite.Tests {
			got = append(got, test.Name+" "+string(test.Outcome))
		}
	}
	want := []string{
		"ScalerTest#test_later skip", "ScalerTest#test_raises error", "ScalerTest#test_required pass",
		"ScalerTest#test_scale pass", "ScalerTest#test_wrong fail",
	}
	if diff := cmp.Diff(want, got); diff != "" || len(result.Problems) == 0 {
		t.Fatal(diff)
	}
	for _, problem := range result.Problems {
		if problem.Test != "ScalerTest#test_scale" || !strings.Contains(problem.Detail, "but got 2469136") {
			t.Errorf("got %+v", problem)
		}
	}
}
