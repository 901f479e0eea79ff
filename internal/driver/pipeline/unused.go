package pipeline

import (
	"github.com/mrbaot/mrbaot/internal/driver/target"
)

// reportUnused names each option that has no effect on the session, and why.
func (s *Session) reportUnused(options Options) {
	say := s.Tree.Sayf
	for _, flag := range options.CFlags {
		if target.ChoosesFloatUnit(flag) {
			say("--cflag %s is left out: generated C has to round Floats as the VM does", flag)
		}
	}
	if s.Gem == nil {
		if options.Types != "" || options.Spinel != "" || len(options.Exclude) > 0 {
			say("--types, --spinel and --exclude have no effect unless a gem or a script is compiled")
		}
		return
	}
	if len(s.Gem.RubyFiles) == 0 {
		say("%s has no Ruby file to compile, under mrblib or in spec.rbfiles", s.Gem.Name)
	}
	if options.Spinel != "" && s.Compiler.spinelFor(s.Gem, options) == "" {
		say("--spinel has no effect on %s, which has a file of types or is mruby's own", s.Gem.Name)
	}
}
