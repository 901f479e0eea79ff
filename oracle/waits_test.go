package oracle

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mrbaot/mrbaot/internal/driver/testvm"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
)

const waiting = `
class Pump
  def rest; sleep 1; end
  def blink; 3.times { sleep_ms 5 }; end
  def share; Task.pass; end
  def self.hand_over; Fiber.yield 1; end
  def pop; usleep 1; end

  def cycle; cycle; step; end
  def step; rest; end
  def by_constant; Pump.hand_over; end
  def typed(queue); queue.pop; end
  def made; Task.new { 1 }.join; end
  def depends; Driver.new.settle; end

  def on_array; [1].pop; [2].join; end
  def on_unknown(x); x.pop; x.join; end
  def spawns; Fiber.new { rest }; Task.new { sleep 1 }; end
end

class Doll
  def sleep; 1; end
  def night; sleep; end
end
`

func TestWaits(t *testing.T) {
	testvm.Each(t, func(t *testing.T, tree testvm.Tree) {
		library := func(name, ruby string) *program.Library {
			code, err := rite.Read(tree.Bytecode(t, ruby), tree.Ops(t))
			check(t, err)
			return &program.Library{Name: name, Code: code}
		}
		lib := library("pump", waiting)
		p, err := program.Load([]*program.Library{
			{Name: "core", Bundled: true},
			library("driver", "class Driver\n def settle; pause; end\n def pause; sleep_ms 1; end\nend"), lib,
		}, program.Facts{})
		check(t, err)
		s := subject{p, lib, Inputs{Signatures: []File{{Name: "pump.rbs", Text: []byte("class Pump\n def typed: (Task::Queue) -> void\nend")}}}}
		table := s.infer(t)
		fromJSON, err := s.read(toJSON(t, table))
		check(t, err)
		want := map[string]string{
			"rest": "Kernel#sleep", "blink": "Kernel#sleep_ms", "share": "Task.pass", "hand_over": "Fiber.yield", "pop": "Kernel#usleep",
			"cycle": "Pump#step Pump#rest Kernel#sleep", "step": "Pump#rest Kernel#sleep", "by_constant": "Pump.hand_over Fiber.yield",
			"typed": "Task::Queue#pop", "made": "Task#join", "depends": "Driver#settle Driver#pause Kernel#sleep_ms",
		}
		for _, table := range []*Table{table, fromJSON} {
			got := map[string]string{}
			for m, chain := range Waits(p, lib, table) {
				got[m.Name] = strings.Join(chain, " ")
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Error(diff)
			}
		}
		if got := Waits(p, lib, nil); len(got) != len(want)-1 {
			t.Errorf("without a table, %d methods wait", len(got))
		}
	})
}
