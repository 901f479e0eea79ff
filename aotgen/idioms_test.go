package aotgen_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mrbaot/mrbaot/aotgen"
	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
	"github.com/mrbaot/mrbaot/internal/driver/testvm"
)

// Each script does its work 200 times, so an exit for each round would show.
func TestIdiomsDoNotLeaveNativeCode(t *testing.T) {
	for name, c := range map[string]struct{ ruby, want string }{
		"subclasses of Array and Hash": {want: "19900", ruby: `
			class Stack < Array; def top = self[-1]; end
			class Tally < Hash; def add(n) = self[:sum] = (self[:sum] || 0) + n; end
			def work(stack, tally) = 200.times { |i| tally.add((stack << i).top) }
			work(Stack.new, tally = Tally.new)
			p tally[:sum]`},
		"an alias that is found at run time": {want: "20100", ruby: `
			class Step; def up(n) = n + 1; alias rise up; end
			def work(step, name, sum = 0) = (200.times { |i| sum += step.__send__(name, i) }; sum)
			p work(Step.new, :rise)`},
		"an endless generator": {want: "19900", ruby: `
			def naturals = Enumerator.new { |y| n = -1; loop { y << (n += 1) } }
			def work = naturals.take(200).inject(:+)
			p work`},
		"a lazy Enumerator": {want: "1200", ruby: `
			def work = (1..nil).lazy.map { |n| n * 3 }.select { |n| n % 2 == 0 }.first(200).last
			p work`},
		"a block that is kept for instance_exec": {want: "19900", ruby: `
			class Till
			  def self.on_sale(&block) = @on_sale = block
			  def self.handler = @on_sale
			  on_sale { |n| @sum = (@sum || 0) + n }
			  def work = (200.times { |i| instance_exec(i, &Till.handler) }; @sum)
			end
			p Till.new.work`},
		"the methods of one object": {want: "39800", ruby: `
			TOTAL = Object.new
			def TOTAL.add(n) = @sum = (@sum || 0) + n
			def self.twice(n) = n * 2
			def work = 200.times { |i| TOTAL.add(twice(i)) }
			work
			p TOTAL.add(0)`},
		"a Range of Strings in a constant": {want: "2400", ruby: `
			LETTERS = "a".."l"
			def work(count = 0) = (200.times { LETTERS.each { count += 1 } }; count)
			p work`},
		"the least of elements whose class is not inferred": {want: `[[100, "w0"], 100, :s199]`, ruby: `
			class Rank
			  include Comparable
			  attr_reader :n
			  def initialize(n) = @n = n
			  def <=>(other) = n <=> other.n
			end
			def table(&make) = (0...200).each_with_object({}) { |i, rows| rows[i] = make.call((i + 100) % 200) }
			def work = [table { |n| "w#{n}" }.min_by(&:last), table { |n| Rank.new(n) }.min_by(&:last)[0], (100...200).map { |n| :"s#{n}" }.max]
			p work`},
		"a recursion in the core's Ruby": {want: "2160", ruby: `
			def work(sum = 0) = ([1, 2, 3, 4, 5, 6].permutation { |order| sum += order[0] }; sum - 360)
			p work`},
		"== on values of many classes": {want: "200", ruby: `
			VALUES = [1.5, [1, { a: 2 }], { b: [3] }, "c", nil]
			def work = (0...200).count { |i| VALUES[i % 5] == VALUES[i % 5].dup }
			p work`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			script := filepath.Join(testvm.WriteFiles(t, map[string]string{"app.rb": c.ruby}), "app.rb")
			session, err := pipeline.OpenProgram(t.Context(), pipeline.SourcesOf("", script), testvm.Default.Options(), false)
			check(t, err)
			got, stats := run(t, session, variant(aotgen.AOT), script)
			ranWork := slices.ContainsFunc(stats.Methods, func(m pipeline.MethodStats) bool {
				return m.Ran() && strings.HasSuffix(m.Name, "#work")
			})
			if got != c.want+"\n" || !ranWork || exits(stats) > 5 {
				t.Errorf("want %s from native code with few exits, got %q and %+v", c.want, got, stats)
			}
		})
	}
}
